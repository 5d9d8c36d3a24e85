#include <kduel/sweep/cases.hpp>

#include <kduel/base/mutate.hpp>
#include <kduel/sweep/npy.hpp>

#include <gmock/gmock.h>

namespace kduel {
namespace {

using ::testing::HasSubstr;

/// The cases, as "1,x 2,x", for a workload with an integer axis a and an axis b of x, y or z. Or else the error.
std::string cases_of(std::string_view text, const strings& options = {}) {
  try {
    const sweep swept = parse_sweep(text, "s.json");
    std::vector<axis_type> types{{"a", axis_kind::integer, false, {std::int64_t{7}}},
                                 {"b", axis_kind::string, false, {std::string("x")}, {"x", "y", "z"}}};
    for (auto& macro : macro_types(swept)) { types.push_back(macro); }
    axis_set chosen;
    for (const auto& option : options) { chosen.axes.push_back(parse_axis_option(option)); }
    strings cases;
    for (const auto& one : expand(swept, types, chosen)) {
      strings values;
      for (const auto& [name, given] : one.axes) { values.push_back(to_string(given)); }
      cases.push_back(join(values, ","));
    }
    return join(cases, " ");
  } catch (const failure& problem) {
    EXPECT_EQ(problem.code(), exit_code::bad_input);
    return problem.what();
  }
}

TEST(sweep, multiplies_axes_and_takes_defaults) {
  EXPECT_EQ(cases_of("{}"), "7,x");
  EXPECT_EQ(cases_of(R"({"axes": {"a": [1, 2, 1], "b": ["y", "z"]}})"), "1,y 1,z 2,y 2,z");
  EXPECT_EQ(cases_of(R"({"axes": {"a": {"from": -2, "to": 5, "step": 3}}})"), "-2,x 1,x 4,x");
  EXPECT_EQ(cases_of(R"({"axes": {"a": {"from": 256, "to": 1024, "factor": 2}}})"), "256,x 512,x 1024,x");
  EXPECT_EQ(cases_of(R"({"defines": {"M": {"from": 0.1, "to": 0.3, "step": 0.1}, "N": 1}})"),
            "7,x,0.1 7,x,0.2 7,x,0.3");
  EXPECT_EQ(cases_of(R"({"axes": {"a": 9007199254740993}})"), "9007199254740993,x");
}

TEST(sweep, narrows_by_zip_exclude_and_cases) {
  EXPECT_EQ(cases_of(R"({"axes": {"a": [1, 2], "b": ["y", "z"]}, "zip": ["a", "b"]})"), "1,y 2,z");
  EXPECT_EQ(cases_of(R"({"axes": {"a": [1, 2], "b": ["y", "z"]}, "exclude": {"a": 2e0, "b": ["x", "y"]}})"),
            "1,y 1,z 2,z");
  EXPECT_EQ(cases_of(R"({"axes": {"b": ["y", "z"]}, "cases": [{"a": 1}, {"a": [2, 3], "b": "x"}]})"),
            "1,y 1,z 2,x 3,x");
}

TEST(sweep, lets_the_command_line_replace_a_free_axis_and_pick_from_a_tied_one) {
  EXPECT_EQ(cases_of(R"({"axes": {"a": [1, 2]}})", {"a=2e3, 5"}), "2000,x 5,x");
  EXPECT_EQ(cases_of(R"({"axes": {"a": [1, 2], "b": ["y", "z"]}, "zip": [["a", "b"]]})", {"a=2"}), "2,z");
  EXPECT_EQ(cases_of(R"({"cases": [{"a": 1, "b": "y"}, {"a": 2, "b": "z"}]})", {"b=z"}), "2,z");
}

TEST(sweep, reads_files_as_people_save_them) {
  EXPECT_EQ(cases_of("\xEF\xBB\xBF{ // sizes\r\n\t\"axes\": /* all */ {\"a\": [2e8/**/, \"5\", "
                     "6.0]},\r\n\"threshold\": \" 2.5 %\"}\r\n"),
            "200000000,x 5,x 6,x");
}

TEST(sweep, gives_the_place_and_cause_of_each_mistake) {
  const std::map<std::string, std::string> mistakes{
      {"{\"old\": \"é\",\r\n  \"old\": \"b\"}", "s.json:2:3: duplicate key \"old\""},
      {"{\"old\": \"é\", \"axis\": {}}", R"(s.json:1:14: unknown key "axis"; did you mean "axes"?)"},
      {"{\"axes\": {\"a\": [1, 2, /* c */\n]}}", "s.json:1:21: trailing comma"},
      {R"({"old": "a",})", "s.json:1:12: trailing comma"},
      {std::string("\xFF\xFE{\0}\0", 6), "UTF-16"},
      {R"({"axes": {"a": [1,/*,*/ 2.5]}})", "s.json:1:25: axis \"a\" takes a whole number"},
      {R"({"axes": {"b": "Y"}})", R"(did you mean "y"?)"},
      {R"({"axes": {"a": []}})", "has no values"},
      {R"({"axes": {"a": 1e999}})", "overflow"},
      {R"({"axes": {"a": [1, 2]}, "zip": ["a", "b"]})", "as many values"},
      {R"({"exclude": {"c": 1}})", "unknown axis \"c\""},
      {R"({"threshold": 0.02})", "s.json:1:15: expected a percentage"},
      {R"({"cache": "hot"})", "unknown cache"},
      {R"({"prepare": "make lib"})", "a list of arguments"},
      {R"({"source": "a.cu", "module": "a.so"})", "not both"},
      {R"({"new": [{"varient": "a"}]})", R"(did you mean "variant"?)"},
      {R"({"limits": {"code_size": 5}})", "expected a percentage"},
      {"", "s.json:1:1:"},
      {R"({"module": "m.so", "new": {"defines": {"A": 1}}})", "already built"},
      {R"({"module": "m.so", "defines": {"A": [1, 2]}})", "already built"},
      {"[]", "expected an object"}};
  for (const auto& [text, message] : mistakes) { EXPECT_THAT(cases_of(text), HasSubstr(message)); }
}

TEST(sweep, refuses_what_is_past_its_limits_without_expanding_it) {
  EXPECT_THAT(cases_of(std::string(100'000, '[')), HasSubstr("s.json:1:33: nested deeper than the limit of 32"));
  EXPECT_THAT(cases_of(R"({"axes": {"a": {"from": 0, "to": 1e18}}})"), HasSubstr("limit of 100000 cases"));
  EXPECT_THAT(cases_of(R"({"axes": {"a": {"from": 0, "to": 9e4}, "b": {"from": 0, "to": 9e4}}})"),
              HasSubstr("limit of 100000 cases"));
  EXPECT_THAT(cases_of(R"({"axes": {"a": {"from": 1, "to": 5e4}}})", {"b=x,y,z"}), HasSubstr("limit of 100000 cases"));
  EXPECT_THROW(load_sweep("/dev/zero"), failure);
}

TEST(sweep, puts_a_sides_lists_first_and_lets_its_values_win) {
  const sweep swept = parse_sweep(
      R"({"source": "top.cu", "flags": ["-a", "-O3", "-DX=1", "-DY"], "include": "inc/", "defines": {"A": 1, "B": true},
      "new": {"source": "../own.cu", "flags": ["-O1", "-DX"], "defines": {"A": "x"}}})",
      "/nowhere/sub/s.json");
  const build_spec& spec = swept.new_sides.at(0).build;
  EXPECT_EQ(spec.sources, std::vector<fs::path>{"/nowhere/own.cu"});
  EXPECT_EQ(spec.includes, std::vector<fs::path>{"/nowhere/sub/inc"});
  EXPECT_EQ(spec.flags, (strings{"-a", "-DY", "-O1", "-DX"}));
  EXPECT_EQ(spec.defines, (std::map<std::string, std::string>{{"A", "x"}, {"B", "1"}}));
  EXPECT_EQ(spec.project, "/nowhere");
  EXPECT_EQ(swept.build.project, "/nowhere/sub");
}

TEST(sweep, lets_a_sides_macro_win_whether_a_flag_or_a_define_sets_it) {
  const sweep swept = parse_sweep(R"({"source": "a.cu", "flags": ["-DA=1"], "defines": {"B": 1, "C": 1},
      "new": {"defines": {"A": 2}, "flags": ["-DB=2", "-UC"]}})",
                                  "/nowhere/s.json");
  const build_spec& spec = swept.new_sides.at(0).build;
  EXPECT_EQ(spec.flags, (strings{"-DB=2", "-UC"}));
  EXPECT_EQ(spec.defines, (std::map<std::string, std::string>{{"A", "2"}, {"B", "2"}}));
}

TEST(sweep, either_reads_a_damaged_file_or_says_where_it_is_bad) {
  const std::string good = R"({"workload": "w", "old": "a", "new": [{"variant": "b", "flags": ["-x"]}], // c
    "axes": {"a": {"from": 1, "to": 4, "factor": 2}, "b": ["x", "y", "z"]}, "zip": ["a", "b"], "defines": {"M": [1, 2]},
    "exclude": [{"a": 2}], "cases": [{"threshold": "3%"}], "limits": {"spills": 0}, "seed": 1, "budget": 2e0})";
  int read = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    const std::string outcome = cases_of(mutated(good, "{}[]\",:/*\\ \n0129e.-%a\xC3", rng(5, trial)));
    if (outcome.starts_with("s.json")) {
      EXPECT_TRUE(outcome[6] == ':' && outcome[7] >= '1' && outcome[7] <= '9') << outcome;
    } else {
      ++read;
    }
  }
  EXPECT_GT(read, 100);
}

std::string npy(std::string_view dictionary) {
  return fmt::format("\x93NUMPY\x01{0}{1}{0}{2}", '\0', static_cast<char>(dictionary.size()), dictionary);
}

TEST(npy, reads_the_type_and_count) {
  const auto header = parse_npy_header(npy("{'descr': '<f8', 'fortran_order': False, 'shape': (3, 5), }\n"));
  EXPECT_EQ(header.count, 15U);
  EXPECT_EQ(header.type.size, 8U);
  EXPECT_EQ(header.data_offset, 70U);
  EXPECT_EQ(parse_npy_header(npy("{'descr': '|b1', 'fortran_order': True, 'shape': (), }")).count, 1U);
}

TEST(npy, refuses_what_it_would_misread) {
  for (const char* dictionary : {"{'descr': '>i4', 'fortran_order': False, 'shape': (3,)}",
                                 "{'descr': '|O', 'fortran_order': False, 'shape': (3,)}",
                                 "{'descr': [('a', '<i4')], 'fortran_order': False, 'shape': (3,)}",
                                 "{'descr': '<i4', 'fortran_order': True, 'shape': (3, 2)}",
                                 "{'descr': '<i4', 'fortran_order': False, 'shape': (9999999999, 9999999999)}"}) {
    EXPECT_THROW(parse_npy_header(npy(dictionary)), failure) << dictionary;
  }
  const std::string good = npy("{'descr': '<u2', 'fortran_order': False, 'shape': (30, 5), }   \n");
  for (int trial = 0; trial < 5000; ++trial) {
    const std::string damaged = mutated(good, "'(),: 019<>\x02", rng(6, trial));
    try {
      EXPECT_LE(parse_npy_header(damaged).data_offset, damaged.size());
    } catch (const failure& problem) { EXPECT_EQ(problem.code(), exit_code::bad_input); }
  }
}

}  // namespace
}  // namespace kduel
