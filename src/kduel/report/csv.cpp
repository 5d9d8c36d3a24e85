// The report for spreadsheets and scripts (RFC 4180). Times, builds and kernels share one header.
#include <kduel/report/formats.hpp>

#include <kduel/judge/tuning.hpp>
#include <kduel/report/rows.hpp>
#include <kduel/report/wording.hpp>

#include <algorithm>
#include <cmath>

namespace kduel::report {

namespace {
constexpr std::size_t most_axis_columns = 100;  // `case` names every axis anyway

constexpr std::string_view common_columns = "record,complete,workload,label,against";
constexpr std::string_view time_columns =
    "case,variant,role,status,presence,median_s,old_median_s,speedup,speedup_low,speedup_high,verdict,method,threshold,"
    "total_ratio,floor_s,bytes,bytes_per_s,share_of_floor,samples,oracle,cliff,notes,message,timed_by,checked_launches,"
    "tolerance_used,host_s,before_each_s,collect_s,flops,flops_per_s,clock_low_mhz,clock_high_mhz,flags";
constexpr std::string_view build_columns =
    "unit,arch,kernel,registers,shared_bytes,stack_bytes,spill_bytes,instructions,opcodes,compile_s,compile_low_s,"
    "compile_high_s,phases_s,peak_memory_bytes,code_bytes,identical_code,remarks,limits_exceeded";

class sheet {
 public:
  template <class... Fields>
  void add(const Fields&... fields) {
    ((put(fields), text_ += ',', ++fields_), ...);
  }

  void skip(std::size_t count) {
    text_.append(count, ',');
    fields_ += count;
  }

  /// Fills the line up to the width of the first.
  void end_line() {
    width_ = std::max(width_, fields_);
    skip(width_ - fields_);
    text_.replace(text_.size() - 1, 1, "\r\n");
    fields_ = 0;
  }

  std::string take() { return std::move(text_); }

 private:
  void put(std::string_view raw) {
    std::string text = plain(raw);
    // A spreadsheet would run it as a formula.
    if (trim(text).find_first_of("=+-@") == 0) { text.insert(0, "'"); }
    if (text.find_first_of(",;\"") == std::string::npos) {
      text_ += text;
      return;
    }
    text_ += '"';
    for (const char c : text) { text_.append(c == '"' ? 2 : 1, c); }
    text_ += '"';
  }

  void put(std::optional<double> number) {
    if (number && std::isfinite(*number)) { text_ += to_string(number_value(*number)); }
  }

  void put(const value* given) {
    if (given == nullptr) { return; }
    if (as_number(*given)) {
      text_ += to_string(*given);
    } else {
      put(to_string(*given));
    }
  }

  std::string text_;
  std::size_t fields_ = 0;
  std::size_t width_ = 0;
};

std::string_view truth(bool holds) { return holds ? "true" : "false"; }

void add_bounds(sheet& out, const std::optional<interval>& bounds) {
  if (bounds) {
    out.add(bounds->low, bounds->high);
  } else {
    out.skip(2);
  }
}

/// The names of those that are set.
std::string flags_of(const row& one) {
  const comparison none;
  const comparison& compared = one.compared != nullptr ? *one.compared : none;
  strings names;
  for (const auto& [name, is_set] : {std::pair{"from_call", compared.from_call || one.side->from_call},
                                     {"offset_limited", compared.offset_limited},
                                     {"far_apart", compared.far_apart},
                                     {"work_moved", compared.work_moved},
                                     {"throttled", one.owner->throttled},
                                     {"shared_player", one.owner->shared_player},
                                     {"same_answer", one.owner->same_answer}}) {
    if (is_set) { names.emplace_back(name); }
  }
  if (const auto place = place_in_tuning(*one.whole, *one.owner, *one.side); !place.empty()) {
    names.emplace_back(place);
  }
  return join(names, " ");
}

void add_times(sheet& out, const row& one, std::string_view cliff_text) {
  const side_result& side = *one.side;
  out.add(one.owner->id.title(), side.variant, name_of(side.role), one.status(),
          side.presence ? name_of(*side.presence) : "", one.new_s(), one.old_s(), one.speedup());
  if (const comparison* compared = one.compared) {
    add_bounds(out, compared->speedup_interval);
    out.add(name_of(compared->verdict), name_of(compared->method), compared->threshold, compared->total_ratio);
  } else {
    out.skip(6);
  }
  const bool undecided = one.compared != nullptr && one.compared->verdict == verdict::undecided;
  out.add(one.owner->floor_s, one.owner->bytes, one.bytes_per_s(), one.share_of_floor(), side.samples_s.size(),
          name_of(one.owner->oracle), cliff_text, to_string(side.notes),
          undecided ? one.compared->advice : side.message);
  const case_result& owner = *one.owner;
  out.add(owner.sampling_s > 0 && !one.whole->environment.gpu.empty() ? name_of(owner.id.timing.timer) : "",
          ratio_of(side.checked_launches, 1), side.tolerance_used, side.host_s, side.before_each_s, side.collect_s,
          ratio_of(owner.flops, 1), one.flops_per_s());
  add_bounds(out, owner.sm_clock_mhz);
  out.add(flags_of(one));
}

void add_builds(sheet& out, const result& reported, std::size_t columns_of_cases) {
  for (const auto& unit : reported.builds) {
    for (const auto& side : unit.sides) {
      const auto start = [&](std::string_view record, const std::string& arch) {
        out.add(record, truth(reported.complete), unit.workload, side.label, side.against);
        out.skip(columns_of_cases);
        out.add(unit.name, arch);
      };
      start("build", unit.arch);
      out.add(std::string_view(), side.registers(), most_of(side, &kernel_facts::shared_bytes),
              most_of(side, &kernel_facts::stack_bytes), side.spill_bytes());
      out.skip(2);
      out.add(side.compile_s);
      add_bounds(out, side.compile_interval_s);
      out.add(to_string(named_values(side.phases_s.begin(), side.phases_s.end())), side.peak_memory_bytes,
              side.code_bytes, side.identical_code ? truth(*side.identical_code) : "", join(side.remarks, "; "),
              join(side.limits_exceeded, "; "));
      out.end_line();
      for (const auto& kernel : side.kernels) {
        start("kernel", kernel.arch.empty() ? unit.arch : kernel.arch);
        out.add(kernel.name, kernel.registers, kernel.shared_bytes, kernel.stack_bytes, kernel.spill_bytes,
                kernel.instructions, opcodes_text(kernel.opcodes));
        out.end_line();
      }
    }
  }
}

strings axis_names(const std::vector<case_result>& cases) {
  strings names;
  for (const auto& one : cases) {
    for (auto& [name, given] : one.id.coordinates()) {
      if (names.size() < most_axis_columns && !contains(names, name)) { names.push_back(std::move(name)); }
    }
  }
  return names;
}
}  // namespace

std::string render_csv(const result& reported) {
  const strings axes = axis_names(reported.cases);
  const strings fixed = split(fmt::format("{},{},{}", common_columns, time_columns, build_columns), ',');
  sheet out;
  for (const auto& name : split(common_columns, ',')) { out.add(name); }
  for (const auto& name : axes) { out.add(contains(fixed, name) ? "axis:" + name : name); }
  const strings timed = split(reported.cases.empty() ? "" : time_columns, ',');
  for (const auto& name : timed) { out.add(name); }
  for (const auto& name : split(reported.builds.empty() ? "" : build_columns, ',')) { out.add(name); }
  out.end_line();

  auto cliffs = cliffs_by_side(reported.cases);
  for (const auto& owner : reported.cases) {
    const named_values place = owner.id.coordinates();
    for (const auto& one : rows_of(reported, owner)) {
      out.add(std::string_view("time"), truth(reported.complete), owner.id.workload, one.side->label, one.against());
      for (const auto& name : axes) { out.add(find_value(place, name)); }
      add_times(out, one, cliffs[one.side]);
      out.end_line();
    }
  }
  add_builds(out, reported, axes.size() + timed.size());
  return out.take();
}

}  // namespace kduel::report
