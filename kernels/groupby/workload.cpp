// The `groupby` workload: its axes, its buffers and its variants. docs/groupby.md is its manual.
#include "inputs.hpp"
#include "variants.hpp"

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace kduel::kernels::groupby {
namespace {

/// Finds a buffer of any type in a step's context. An absent buffer is null.
template <class Context, class Address>
struct locator {
  std::function<Address*(Context)> find = [](Context /*d*/) { return nullptr; };

  template <class Buffer>
  locator& operator=(Buffer buffer) {
    find = [buffer](Context d) { return d[buffer]; };
    return *this;
  }
};

struct column_buffers {
  locator<device, const void> values;
  locator<device, const u32> valid;
  locator<device, void> results;
  locator<device, u8> result_valid;
};

/// Declares the buffers of one case, and turns them into a query.
class table {
 public:
  table(problem& p, const query_types& types, const key_recipe& keys, u32 columns, double null_fraction)
      : types_(types), rows_(keys.rows), null_fraction_(null_fraction), columns_(columns), located_(columns) {
    group_count_ = p.output<u32>("groups", 1);
    visit(types.key, [&]<class T, int Parts>() { declare_keys<T, Parts>(p, keys); });
  }

  query locate(device d) {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const column_buffers& buffers = columns_[i];
      located_[i] = {buffers.values.find(d), buffers.valid.find(d), buffers.results.find(d),
                     buffers.result_valid.find(d)};
    }
    return {types_,
            rows_,
            {keys_[0].values.find(d), keys_[1].values.find(d)},
            keys_[0].valid.find(d),
            {keys_[0].results.find(d), keys_[1].results.find(d)},
            d[group_sizes_],
            d[group_count_],
            located_};
  }

 private:
  template <class T, int Parts>
  void declare_keys(problem& p, const key_recipe& recipe) {
    const u32 capacity = group_capacity(types_.key, rows_);
    input_buffer<T> parts[Parts];
    output_buffer<T> group_parts[Parts];
    for (int part = 0; part < Parts; ++part) {
      keys_[part].values = parts[part] = p.input<T>("keys_" + std::to_string(part), rows_);
      keys_[part].results = group_parts[part] = p.output<T>("key_" + std::to_string(part), capacity);
    }
    p.generate([=](device_inputs d) { generate_keys(d.stream(), d.seed(), recipe, d[parts[0]], d[parts[Parts - 1]]); });
    if (null_fraction_ > 0) { keys_[0].valid = declare_validity(p, "keys"); }

    const output_buffer<T> leader = group_parts[0].length_from(group_count_).any_order();
    for (int part = 1; part < Parts; ++part) { group_parts[part].rows_of(leader); }
    group_sizes_ = p.output<u32>("count", capacity).rows_of(leader);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const std::string name = "result_" + std::to_string(i);
      visit(result_type(types_), [&]<class R>() { columns_[i].results = p.output<R>(name, capacity).rows_of(leader); });
      if (null_fraction_ > 0) { columns_[i].result_valid = p.output<u8>(name + "_valid", capacity).rows_of(leader); }
      declare_values(p, "values_" + std::to_string(i), columns_[i]);
    }
  }

  void declare_values(problem& p, const std::string& name, column_buffers& buffers) const {
    visit(types_.value, [&]<class T>() {
      const auto values = p.input<T>(name, rows_);
      p.generate([values, types = types_](device_inputs d) {
        generate_values(d.stream(), mix(d.seed() + values.number), types, values.size(), d[values]);
      });
      buffers.values = values;
    });
    if (null_fraction_ > 0) { buffers.valid = declare_validity(p, name); }
  }

  input_buffer<u32> declare_validity(problem& p, const std::string& of) const {
    const auto bitmap = p.input<u32>(of + "_valid", bitmap_words(rows_));
    p.generate([bitmap, rows = rows_, fraction = null_fraction_](device_inputs d) {
      generate_validity(d.stream(), mix(d.seed() + bitmap.number), fraction, rows, d[bitmap]);
    });
    return bitmap;
  }

  query_types types_;
  u32 rows_;
  double null_fraction_;
  column_buffers keys_[2];
  std::vector<column_buffers> columns_;
  std::vector<column> located_;
  output_buffer<u32> group_sizes_;
  output_buffer<u32> group_count_;
};

void check_cardinality(key_type type, std::int64_t cardinality) {
  if (type == key_type::i64 || cardinality <= std::int64_t{1} << key_bits(type)) { return; }
  refuse("cardinality " + std::to_string(cardinality) + " is more than the " +
         std::to_string(std::int64_t{1} << key_bits(type)) + " keys that key_type " +
         (type == key_type::u8x2 ? "u8x2" : "i32") + " can hold");
}

void describe(problem& p, std::int32_t rows, std::int64_t cardinality, u32 slot_budget, distribution shape, u32 columns,
              key_type key, value_type value, aggregation operation, double null_fraction) {
  check_cardinality(key, cardinality);
  const key_recipe keys{key, static_cast<u32>(rows), static_cast<std::uint64_t>(cardinality), shape};
  const auto data = std::make_shared<table>(p, query_types{key, value, operation}, keys, columns, null_fraction);

  p.reference([=](device d) { run_reference(d, data->locate(d)); });
  const auto baseline = [&](const char* name, baseline_options options) {
    p.variant(name, [=](device d) { run_baseline(d, data->locate(d), options); })
        .setup([=](device d) { prepare_baseline(d, data->locate(d)); })
        .collect([=](device d) { note_baseline(d, data->locate(d)); });
  };
  baseline("fixed32", {replication_rule::fixed32});
  baseline("per_lane", {replication_rule::per_lane, slot_budget});
  baseline("cudf_fixed32", {replication_rule::fixed32, 0, aggregation_kernel::cudf});
  baseline("cudf_per_lane", {replication_rule::per_lane, slot_budget, aggregation_kernel::cudf});
  baseline("cudf_plain_flag", {replication_rule::fixed32, 0, aggregation_kernel::cudf_plain_flag});
  p.variant("tuned", [=](device d) { run_tuned(d, data->locate(d), device_tuning()); }).collect([=](device d) {
    note_tuned(d, data->locate(d), device_tuning());
  });
}

const workload registration{"groupby",
                            describe,
                            axis{"rows", {1 << 24}}.at_least(0),
                            axis{"cardinality", {4}}.at_least(1),
                            axis{"slot_budget", {0}},
                            axis{"distribution", {"uniform"}}.of(distribution_names),
                            axis{"columns", {8}}.between(1, 1000),
                            axis{"key_type", {"u8x2"}}.of({"u8x2", "i32", "i64"}),
                            axis{"value_type", {"f64"}}.of({"f64", "f32", "i32", "i64"}),
                            axis{"aggregation", {"sum"}}.of({"sum", "min", "max"}),
                            axis{"null_fraction", {0.0}}.between(0, 1)};

}  // namespace
}  // namespace kduel::kernels::groupby
