// Plans made from sweeps alone, with a made-up catalog in place of builds and players.
#include <kduel/plan/former.hpp>
#include <kduel/plan/planner.hpp>

#include <gmock/gmock.h>

namespace kduel {
namespace {

using ::testing::ElementsAre;

/// Each revision, and "" for the working tree, declares some variants of a workload with the axis n. It skips n = 13.
class planning : public ::testing::Test, private catalog {
 protected:
  std::vector<planned_case> cases_of(std::string_view members, const revisions& asked = {},
                                     std::string_view former = "") {
    matched = {"s.json", sweep_with(members)};
    matched.matchups = matchups_of(matched.swept, asked);
    matched.macro_settings = macro_settings(matched.swept, {});
    if (!former.empty()) { matched.former = sweep_with(former); }
    return planner(matched, *this, options).plan();
  }

  /// "new>old" for a side that meets another, and "label:status" for one that will not run.
  static strings sides_of(const planned_case& planned) {
    strings shown;
    for (const auto& side : planned.sides) {
      std::string text = side.label + (side.against.empty() ? "" : ">" + side.against);
      if (side.presence) {
        text += fmt::format(":{}", name_of(*side.presence));
      } else if (side.status != side_status::ok) {
        text += fmt::format(":{}", name_of(side.status));
      }
      shown.push_back(text);
    }
    return shown;
  }

  static sweep sweep_with(std::string_view members) {
    return parse_sweep(fmt::format(R"({{"source": "w.cpp"{}{}}})", members.empty() ? "" : ", ", members), "s.json");
  }

  std::map<std::string, strings> variants{{"", {"a", "b"}}, {"main", {"a", "b"}}};
  case_options options;
  matched_sweep matched;

 private:
  std::shared_ptr<const side_code> code_of(const matched_sweep& /*owner*/, const side_spec& side,
                                           const named_values& /*axes*/) override {
    auto& code = codes_[side.build.revision];
    const workload_type declared{"w", {{"n", axis_kind::integer, false, {std::int64_t{1}}}}};
    return code ? code : code = std::make_shared<side_code>(side_code{side.build.revision, {}, {declared}});
  }

  std::vector<case_outline> outline(const side_code& code, const std::string& /*workload*/,
                                    std::vector<named_values> cases) override {
    case_outline declared{.buffers = {{"out", abi::buffer_role::output, {}, 1}}, .has_reference = true};
    for (const auto& name : variants.at(code.name)) {
      declared.variants.push_back({name, abi::place::host, {name != "on_gpu", name == "on_gpu"}});
    }
    std::vector<case_outline> outlines;
    outlines.reserve(cases.size());
    for (const auto& axes : cases) {
      outlines.push_back(to_string(axes.front().second) == "13" ? case_outline{declaration::skipped} : declared);
    }
    return outlines;
  }

  std::pair<fs::path, npy_header> find_input(const side_code& /*code*/, const fs::path& file) override {
    return {file, {}};
  }

  std::map<std::string, std::shared_ptr<const side_code>> codes_;
};

TEST_F(planning, holds_the_other_variants_against_a_named_old_side) {
  variants[""] = {"a", "b", "on_gpu"};
  const auto cases = cases_of(R"("old": "b", "axes": {"n": [1, 13]})");
  EXPECT_THAT(sides_of(cases.at(0)), ElementsAre("b", "a>b", "on_gpu>b"));
  EXPECT_TRUE(cases[0].needs_gpu() && cases[0].oracle == oracle::reference);
  EXPECT_FALSE(cases.at(1).needs_gpu());
  EXPECT_TRUE(cases[1].blank().is_skipped());
}

TEST_F(planning, pairs_variants_by_name_across_revisions) {
  variants[""] = {"c", "a"};
  EXPECT_THAT(sides_of(cases_of("", {"main"}).at(0)), ElementsAre("a@old", "a@new>a@old", "b:removed", "c:added"));
  const auto renamed = cases_of(R"("renamed": {"b": "c"})", {"main"}).at(0);
  EXPECT_THAT(sides_of(renamed), ElementsAre("a@old", "a@new>a@old", "b", "c>b"));
  EXPECT_EQ(renamed.sides.back().former_variant, "b");
  EXPECT_THAT(sides_of(cases_of(R"("renamed": {"b": "c"}, "old": "c", "new": "a")", {"main"}).at(0)),
              ElementsAre("b", "a>b"));
}

TEST_F(planning, takes_the_reference_from_the_old_side_unless_told_otherwise) {
  auto cases = cases_of("", {"main"});
  EXPECT_EQ(cases.at(0).keeper->name, "main");
  const std::string digest = make_plan(cases, {}).digest;
  options.reference_from_new = true;
  cases = cases_of("", {"main"});
  EXPECT_EQ(cases.at(0).keeper->name, "");
  EXPECT_NE(make_plan(cases, {}).digest, digest);
}

TEST_F(planning, lists_what_only_the_former_sweep_had) {
  const auto cases = cases_of(R"("new": "a", "axes": {"n": [2, 3]})", {"main"}, R"("axes": {"n": [1, 2]})");
  ASSERT_EQ(cases.size(), 3U);
  EXPECT_THAT(sides_of(cases[0]), ElementsAre("a@old", "a@new>a@old", "b:removed"));
  EXPECT_EQ(cases[2].id.title(), "w n=1");
  EXPECT_THAT(sides_of(cases[2]), ElementsAre("old:removed"));
}

TEST_F(planning, misses_nothing_where_the_sweep_only_grew) {
  for (const auto& one : cases_of(R"("axes": {"n": [1, 2]}, "defines": {"T": 4}, "timer": "trace")", {"main"},
                                  R"("new": "b", "defines": {"T": [4]})")) {
    EXPECT_EQ(std::ranges::count(one.sides, presence::removed, &planned_side::presence), 0) << one.id.title();
  }
}

TEST_F(planning, builds_each_side_as_its_counterpart_was_built) {
  const sweep now =
      sweep_with(R"("defines": {"A": 9}, "new": [{"label": "y", "flags": "-Y"}, {"label": "z", "flags": "-Z"}])");
  const sweep then =
      sweep_with(R"("defines": {"A": 1}, "new": [{"label": "w"}, {"label": "x"}, {"label": "y", "flags": "-O1"}])");
  build_spec asked = now.new_sides[0].build;
  asked.revision = "main";
  const build_spec former = build_as_then(asked, now, then, 0);
  EXPECT_EQ(std::tuple(former.revision, former.defines.at("A"), former.flags), std::tuple("main", "1", strings{"-O1"}));
  EXPECT_EQ(build_as_then(now.new_sides[1].build, now, then, 1), now.new_sides[1].build) << "it had no counterpart";
}

TEST_F(planning, deals_cases_to_shards_that_share_one_digest) {
  const auto cases = cases_of(R"("old": "a", "axes": {"n": [1, 2, 3]})");
  const plan first = make_plan(cases, {1, 2});
  const plan second = make_plan(cases, {2, 2});
  EXPECT_EQ(std::tuple(first.cases.size(), first.elsewhere.size(), first.comparisons), std::tuple(2, 1, 3));
  EXPECT_EQ(second.cases.at(0).id.title(), "w n=2");
  EXPECT_EQ(first.digest, second.digest);
  options.seed = 2;
  EXPECT_NE(make_plan(cases_of(R"("old": "a", "axes": {"n": [1, 2, 3]})"), {1, 2}).digest, first.digest);
}

}  // namespace
}  // namespace kduel
