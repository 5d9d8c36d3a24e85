#include <kduel/judge/judge.hpp>
#include <kduel/result/merge.hpp>
#include <kduel/result/sample_cases.hpp>
#include <kduel/workload/rng.hpp>

namespace kduel::sample {
namespace {
using enum exit_code;

/// "v" and then `new_sides` more, each as fast as it.
case_result duel(std::int64_t n, int new_sides = 1) {
  case_result one = timed(n, 1);
  for (int i = 0; i < new_sides; ++i) {
    side_result side = one.sides[0];
    side.label = side.variant = fmt::format("v{}", i);
    side.against = "v";
    side.paired = comparison{{verdict::same, 1, interval{0.99, 1.01}}};
    side.paired->old_median_s = 1;
    one.sides.push_back(side);
  }
  one.sides[0].role = side_role::old_side;
  return one;
}

result gate_of(std::vector<case_result> cases) {
  result whole = run_of(std::move(cases));
  whole.activity = activity::gate;
  return whole;
}

side_result removed_side() {
  return {.label = "u", .role = side_role::old_side, .status = side_status::skipped, .presence = presence::removed};
}

case_result skipped_case(std::int64_t n) {
  return {.id = timed(n, 1).id, .sides = {{.label = "v", .status = side_status::skipped}}};
}

/// The exit codes of `gate` and of `run`.
std::pair<exit_code, exit_code> codes_of(result whole) {
  const exit_code gated = judge(whole).code;
  whole.activity = activity::run;
  return {gated, judge(whole).code};
}

TEST(judge, puts_wrong_before_unmeasured_before_slower_before_undecided) {
  result whole = gate_of({duel(1), duel(2), duel(3), duel(4)});
  comparison& open = *whole.cases[0].sides[1].paired;
  open.verdict = verdict::undecided;
  EXPECT_EQ(judge(whole).code, fine);
  open.total_ratio = 1.05;
  EXPECT_EQ(judge(whole).code, undecided);
  whole.cases[1].sides[1].paired->verdict = verdict::slower;
  EXPECT_EQ(judge(whole).code, regression);
  whole.cases[2].sides[1].status = side_status::timeout;
  EXPECT_EQ(judge(whole).code, not_measured);
  whole.cases[3].sides[1].status = side_status::wrong;
  EXPECT_EQ(judge(whole).code, wrong);
}

TEST(judge, needs_a_waiver_for_a_variant_or_a_case_that_is_gone) {
  result whole = gate_of({duel(1), {.id = {"other"}, .sides = {removed_side()}}});
  whole.cases[0].sides.push_back(removed_side());
  EXPECT_EQ(judge(whole).problems.size(), 2);
  EXPECT_EQ(codes_of(whole), std::pair(not_measured, fine));
  whole.waivers.removed = true;
  EXPECT_EQ(judge(whole).code, fine);
}

TEST(judge, lets_only_the_workload_skip_a_case) {
  result whole = gate_of({duel(1), skipped_case(2)});
  EXPECT_EQ(judge(whole).code, fine);
  whole.cases[1].oracle = oracle::reference;
  EXPECT_EQ(codes_of(whole), std::pair(not_measured, not_measured));
  EXPECT_EQ(judge(gate_of({skipped_case(2)})).code, not_measured);
}

TEST(judge, does_not_take_a_stand_in_for_old_code) {
  result whole = gate_of({duel(1)});
  whole.differences = {{.same_code = true}, {.stood_in = true}};
  EXPECT_EQ(judge(whole).code, fine);
  whole.differences[1].same_code = true;
  EXPECT_EQ(codes_of(whole), std::pair(not_measured, fine));
  whole.waivers.added = true;
  EXPECT_EQ(judge(whole).code, fine);
  whole.differences[0].uncovered = {"a.h"};
  EXPECT_EQ(codes_of(whole), std::pair(not_measured, not_measured));
}

TEST(judge, fails_only_a_gate_for_an_unchecked_side) {
  result whole = gate_of({timed(1, 1)});
  whole.depth = depth::checked;
  whole.cases[0].sides[0].unchecked = true;
  EXPECT_EQ(codes_of(whole), std::pair(not_measured, fine));
}

TEST(judge, asks_for_checked_launches_wherever_they_are_counted) {
  result whole = gate_of({duel(1)});
  whole.cases[0].sides[1].checked_launches = 0;
  EXPECT_EQ(codes_of(whole), std::pair(not_measured, not_measured));
  whole.depth = depth::profiled;
  EXPECT_EQ(codes_of(whole).second, fine);
  whole.depth = depth::timed;
  whole.cases[0].launches_uncounted = true;
  EXPECT_EQ(judge(whole).code, fine);
}

TEST(judge, passes_a_new_side_only_beside_one_that_was_compared) {
  result whole = gate_of({timed(1, 1), duel(2)});
  EXPECT_EQ(codes_of(whole), std::pair(not_measured, fine));
  whole.cases[0].sides[0].presence = presence::added;
  EXPECT_EQ(judge(whole).code, fine);
  whole.cases.pop_back();
  EXPECT_EQ(judge(whole).code, not_measured);
}

TEST(judge, passes_the_fix_of_a_wrong_old_side) {
  result whole = gate_of({duel(1)});
  whole.cases[0].sides[0].status = side_status::wrong;
  whole.cases[0].sides[1].paired.reset();
  EXPECT_EQ(codes_of(whole), std::pair(fine, wrong));
}

std::vector<case_result> plan_of(const result& whole) {
  std::vector<case_result> planned;
  for (const auto& one : whole.cases) {
    case_result& wanted = planned.emplace_back(case_result{.id = one.id, .threshold = one.threshold});
    for (const auto& side : one.sides) {
      wanted.sides.push_back({.label = side.label,
                              .variant = side.variant,
                              .role = side.role,
                              .against = side.against,
                              .status = side.status,
                              .presence = side.presence});
    }
  }
  return planned;
}

TEST(hold_to_plan, leaves_a_faithful_result_and_its_further_cases_alone) {
  result whole = gate_of({duel(1, 2), skipped_case(2), duel(1, 2)});
  whole.cases[0].id.axes = {{"file", "/home/someone/x.bin"}};
  const auto planned = plan_of(whole);
  whole.cases.push_back(duel(3));
  const std::string before = serialize(whole);
  for (result measured : {whole, loaded(before)}) {
    hold_to_plan(measured, planned);
    EXPECT_EQ(serialize(measured), before);
  }
}

TEST(hold_to_plan, names_what_is_missing_and_keeps_what_planning_knew) {
  result whole = gate_of({duel(1), duel(2), duel(3)});
  auto planned = plan_of(whole);
  planned[2].sides[1].status = side_status::error;
  planned[2].sides[1].message = "it does not compile";
  whole.cases.erase(whole.cases.begin());
  hold_to_plan(whole, planned);
  const auto problems = judge(whole).problems;
  ASSERT_EQ(problems.size(), 3);
  EXPECT_THAT(problems[0].text, HasSubstr("n=1: v was not measured: it was planned"));
  EXPECT_THAT(problems[2].text, HasSubstr("n=3: v0 was not measured: it does not compile"));
}

/// Its first case is a duel.
result passing_gate(rng& random) {
  result whole = gate_of({});
  for (int n = 0, count = 1 + random.below(4); n < count; ++n) {
    const bool skips = n > 0 && random.below(4) == 0;
    case_result& one = whole.cases.emplace_back(skips ? skipped_case(n) : duel(n, 1 + random.below(3)));
    if (!skips && random.below(3) == 0) {
      one.sides.push_back(timed(n, 1).sides[0]);
      one.sides.back().label = "fresh";
      one.sides.back().presence = presence::added;
    }
    if (random.below(4) == 0) {
      one.sides.push_back(removed_side());
      whole.waivers.removed = true;
    }
  }
  return whole;
}

/// A side that ran, and in its case one that has an old side.
struct victim {
  result& whole;
  case_result& owner;
  side_result& side;
  side_result& challenger;
};

const std::vector<std::pair<const char*, void (*)(victim)>> spoilers{
    {"case lost", [](victim v) { v.whole.cases.erase(v.whole.cases.begin() + (&v.owner - v.whole.cases.data())); }},
    {"other axes", [](victim v) { v.owner.id.axes[0].second = 99; }},
    {"other cache", [](victim v) { v.owner.id.timing.cache = cache_mode::warm; }},
    {"other timer", [](victim v) { v.owner.id.timing.timer = timer_mode::wall; }},
    {"lax case", [](victim v) { v.owner.threshold = 9; }},
    {"no sides", [](victim v) { v.owner.sides.clear(); }},
    {"passed off as skipped",
     [](victim v) {
       v.owner.oracle = oracle::none;
       for (auto& side : v.owner.sides) { side.status = side_status::skipped; }
     }},
    {"side lost", [](victim v) { v.owner.sides.erase(v.owner.sides.begin() + (&v.side - v.owner.sides.data())); }},
    {"side twice", [](victim v) { v.owner.sides.push_back(v.side); }},
    {"other label", [](victim v) { v.side.label += "x"; }},
    {"other variant", [](victim v) { v.side.variant += "x"; }},
    {"skipped", [](victim v) { v.side.status = side_status::skipped; }},
    {"timed out", [](victim v) { v.side.status = side_status::timeout; }},
    {"crashed", [](victim v) { v.side.status = side_status::error; }},
    {"passed off as removed",
     [](victim v) {
       v.side.status = side_status::skipped;
       v.side.presence = presence::removed;
     }},
    {"unchecked", [](victim v) { v.side.unchecked = true; }},
    {"no launch checked", [](victim v) { v.side.checked_launches = 0; }},
    {"checked against nothing", [](victim v) { v.owner.oracle = oracle::none; }},
    {"untimed",
     [](victim v) {
       v.side.median_s.reset();
       v.side.samples_s.clear();
     }},
    {"wrong", [](victim v) { v.challenger.status = side_status::wrong; }},
    {"passed off as old", [](victim v) { v.challenger.role = side_role::old_side; }},
    {"passed off as added", [](victim v) { v.challenger.presence = presence::added; }},
    {"against nothing", [](victim v) { v.challenger.against.clear(); }},
    {"against itself", [](victim v) { v.challenger.against = v.challenger.label; }},
    {"not compared", [](victim v) { v.challenger.paired.reset(); }},
    {"no verdict", [](victim v) { v.challenger.paired = comparison{}; }},
    {"lax comparison", [](victim v) { v.challenger.paired->threshold = 9; }},
    {"cut short", [](victim v) { v.whole.complete = false; }},
    {"stand-in", [](victim v) { v.whole.differences = {{.same_code = true, .stood_in = true}}; }},
    {"uncovered", [](victim v) { v.whole.differences = {{.uncovered = {"a.h"}}}; }}};

TEST(judge, passes_no_gate_with_any_one_piece_of_evidence_spoiled) {
  for (std::size_t round = 0; round < 12 * spoilers.size(); ++round) {
    rng random(1, round);
    result whole = passing_gate(random);
    const auto planned = plan_of(whole);
    hold_to_plan(whole, planned);
    ASSERT_EQ(judge(whole).code, fine) << serialize(whole);

    case_result* owner = &whole.cases[random.below(whole.cases.size())];
    if (owner->is_skipped()) { owner = whole.cases.data(); }
    const auto that_ran = std::ranges::count(owner->sides, side_status::ok, &side_result::status);
    const auto& [name, spoil] = spoilers[round % spoilers.size()];
    spoil({whole, *owner, owner->sides[random.below(that_ran)], owner->sides[1]});
    hold_to_plan(whole, planned);

    const result stored = loaded(serialize(whole));
    result merged = merge_results({{"stored", stored}}, {});
    merged.activity = activity::gate;
    for (const result& judged : {whole, stored, merged}) {
      ASSERT_NE(judge(judged).code, fine) << name << "\n" << serialize(judged);
    }
  }
}

}  // namespace
}  // namespace kduel::sample
