#include <kduel/base/json.hpp>
#include <kduel/base/mutate.hpp>

#include <gmock/gmock.h>

#include <limits>

namespace kduel {
namespace {

TEST(parse_json, agrees_with_the_library_on_damaged_text) {
  int accepted = 0;
  for (int round = 0; round < 2000; ++round) {
    const std::string text =
        mutated(R"({"first": [1, -2, 3.5, [], {}, [null]], "second": {"inner": "x", "other": [true]}})",
                R"({}[]",: 1e)", rng(1, round));
    if (!json::accept(text)) {
      ASSERT_THROW(parse_json(text), json::exception) << text;
      continue;
    }
    ASSERT_EQ(parse_json(text), json::parse(text)) << text;
    ++accepted;
  }
  EXPECT_GT(accepted, 100);
}

TEST(parse_json, keeps_the_order_and_the_first_of_two_namesakes_in_an_object_of_any_size) {
  for (const int size : {3, 100'000}) {
    std::string text = "{";
    for (int i = size; i > 0; --i) { text += fmt::format(R"("k{0}": {0}, )", i); }
    const auto values = parse_json(text + R"("k1": 0})").get<named_values>();
    ASSERT_EQ(values.size(), size);
    EXPECT_EQ(to_string({values.front(), values.back()}), fmt::format("k{0}={0} k1=1", size));
    EXPECT_EQ(json(values).size(), size);
  }
}

TEST(parse_json, hands_over_the_items_of_one_list) {
  strings items;
  const json rest = parse_json(R"({"a": [0], "b": [[1], {"b": [2]}], "c": {"b": [3]}})",
                               {"b", [&](const json& item) { items.push_back(dump(item)); }});
  EXPECT_EQ(items, (strings{"[1]", R"({"b":[2]})"}));
  EXPECT_EQ(dump(rest), R"({"a":[0],"b":[],"c":{"b":[3]}})");
}

TEST(parse_json, refuses_deep_nesting) { EXPECT_THROW(parse_json(std::string(100'000, '[')), failure); }

TEST(json_value, that_is_not_finite_can_be_read_back) {
  const value endless = std::numeric_limits<double>::infinity();
  EXPECT_EQ(to_string(parse_json(dump(endless)).get<value>()), "inf");
}

}  // namespace
}  // namespace kduel
