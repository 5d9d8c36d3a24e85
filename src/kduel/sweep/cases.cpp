#include <kduel/sweep/cases.hpp>

#include <kduel/base/case_id.hpp>

#include <algorithm>
#include <set>
#include <unordered_map>

namespace kduel {

namespace {
/// Axes that advance together: one, or those of a zip.
using dimension = std::vector<const axis_values*>;

std::vector<dimension> dimensions_of(const sweep& swept, const case_entry& entry, const axis_set& replaced,
                                     const axis_set& defaults) {
  std::vector<dimension> dimensions;
  std::set<std::string_view> taken;
  const auto resolve = [&](const std::string& name) -> const axis_values* {
    for (const axis_set* set : std::initializer_list<const axis_set*>{&replaced, &entry, &swept.axes, &defaults}) {
      if (const auto* found = set->find(name)) { return found; }
    }
    return nullptr;
  };
  const auto zip_of = [&](const std::string& name) {
    return std::ranges::find_if(swept.zips, [&](const auto& zip) {
      return std::ranges::any_of(zip, [&](const auto& member) { return member.first == name; });
    });
  };
  for (const axis_set* set : std::initializer_list<const axis_set*>{&swept.axes, &entry, &replaced, &defaults}) {
    for (const auto& axis : set->axes) {
      if (taken.contains(axis.name)) { continue; }
      dimension& together = dimensions.emplace_back();
      const auto zip = zip_of(axis.name);
      for (const auto& [name, where] : zip != swept.zips.end() ? *zip : std::vector{std::pair{axis.name, axis.where}}) {
        const axis_values* member = resolve(name);
        if (member == nullptr) { continue; }
        if (!together.empty() && member->values.size() != together.front()->values.size() && !defaults.axes.empty()) {
          where.refuse(fmt::format(R"(zipped axes need as many values each: "{}" has {} and "{}" has {})",
                                   together.front()->name, together.front()->values.size(), name,
                                   member->values.size()));
        }
        together.push_back(member);
        taken.insert(member->name);
      }
    }
  }
  return dimensions;
}

void require_few_enough(const sweep& swept, const axis_set& replaced, const axis_set& defaults) {
  double total = 0;
  for (const auto& entry : swept.entries) {
    double count = 1;
    for (const auto& together : dimensions_of(swept, entry, replaced, defaults)) {
      count *= static_cast<double>(together.front()->values.size());
      if (total + count > max_cases) {
        together.front()->where.refuse(fmt::format("the sweep has more than the limit of {} cases", max_cases));
      }
    }
    total += count;
    if (total > max_cases) {
      swept.where.refuse(fmt::format("the sweep has more than the limit of {} cases", max_cases));
    }
  }
}

bool is_tied(const sweep& swept, const std::string& name) {
  const auto in_zip = [&](const auto& zip) {
    return std::ranges::count(zip, name, &std::pair<std::string, place>::first) > 0;
  };
  const auto in_entry = [&](const case_entry& entry) { return entry.find(name) != nullptr; };
  return std::ranges::any_of(swept.zips, in_zip) || std::ranges::any_of(swept.entries, in_entry);
}

class expander {
 public:
  expander(const sweep& swept, const std::vector<axis_type>& types, const axis_set& chosen)
      : swept_(&swept), types_(&types) {
    for (const auto& type : types) {
      names_.push_back(type.name);
      auto& axis = defaults_.axes.emplace_back(axis_values{type.name, swept.where, {}});
      for (const auto& given : type.defaults) { axis.values.emplace_back(given, swept.where); }
    }
    for (const auto& zip : swept.zips) {
      for (const auto& [name, where] : zip) { static_cast<void>(position_of(name, where)); }
    }
    for (const auto& axis : chosen.axes) {
      if (contains(names_, axis.name)) { (is_tied(swept, axis.name) ? picked_ : replaced_).axes.push_back(axis); }
    }
    for (const auto& set : swept.excludes) { excluded_.push_back(rule_of(set)); }
  }

  std::vector<swept_case> run() && {
    require_few_enough(*swept_, replaced_, defaults_);
    const rule wanted = rule_of(picked_);
    for (const auto& entry : swept_->entries) {
      const auto dimensions = dimensions_of(*swept_, entry, replaced_, defaults_);
      std::size_t count = 1;
      for (const auto& together : dimensions) {
        if (together.front()->values.empty()) {
          swept_->where.refuse(
              fmt::format("axis \"{}\" has no default, so the sweep must give it", together.front()->name));
        }
        count *= together.front()->values.size();
      }
      for (std::size_t number = 0; number < count; ++number) {
        const auto axes = case_at(dimensions, number);
        const auto excludes = [&](const rule& one) { return matches(one, axes); };
        if (matches(wanted, axes) && std::ranges::none_of(excluded_, excludes)) { add(axes, entry.settings); }
      }
    }
    return std::move(cases_);
  }

 private:
  using rule = std::vector<std::pair<std::size_t, std::set<value>>>;

  [[nodiscard]] std::size_t position_of(const std::string& name, const place& where) const {
    const auto found = std::ranges::find(names_, name);
    if (found == names_.end()) { where.refuse(unknown_name("axis", name, names_)); }
    return found - names_.begin();
  }

  [[nodiscard]] value accepted(std::size_t position, const std::pair<value, place>& given) const {
    return given.second.blame([&] { return (*types_)[position].accept(given.first); });
  }

  [[nodiscard]] rule rule_of(const axis_set& set) const {
    rule made;
    for (const auto& axis : set.axes) {
      auto& [position, values] = made.emplace_back(position_of(axis.name, axis.where), std::set<value>{});
      for (const auto& given : axis.values) { values.insert(accepted(position, given)); }
    }
    return made;
  }

  static bool matches(const rule& one, const named_values& axes) {
    return std::ranges::all_of(one, [&](const auto& term) { return term.second.contains(axes[term.first].second); });
  }

  /// The last dimension varies fastest.
  [[nodiscard]] named_values case_at(const std::vector<dimension>& dimensions, std::size_t number) const {
    named_values axes(names_.size());
    for (std::size_t i = dimensions.size(); i-- > 0;) {
      const std::size_t size = dimensions[i].front()->values.size();
      for (const axis_values* axis : dimensions[i]) {
        const std::size_t position = position_of(axis->name, axis->where);
        axes[position] = {axis->name, accepted(position, axis->values[number % size])};
      }
      number /= size;
    }
    return axes;
  }

  /// A case that is given twice runs once, with the later threshold.
  void add(const named_values& axes, const case_settings& settings) {
    const auto [seen, is_new] = numbers_.try_emplace(case_id{{}, axes, settings.timing}.key(), cases_.size());
    if (is_new) { cases_.push_back({axes, settings}); }
    cases_[seen->second].settings = settings;
  }

  const sweep* swept_;
  const std::vector<axis_type>* types_;
  strings names_;
  axis_set defaults_;
  axis_set replaced_;
  axis_set picked_;
  std::vector<rule> excluded_;
  std::unordered_map<std::string, std::size_t> numbers_;
  std::vector<swept_case> cases_;
};
}  // namespace

axis_values parse_axis_option(const std::string& text) {
  const place where = place::option("-a " + text);
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0 || equals + 1 == text.size()) { where.refuse("expected axis=v1,v2"); }
  axis_values axis{std::string(trim(text.substr(0, equals))), where, {}};
  for (const auto& given : split(text.substr(equals + 1), ',')) {
    axis.values.emplace_back(std::string(trim(given)), where);
  }
  return axis;
}

void require_few_enough_cases(const sweep& swept) { require_few_enough(swept, {}, {}); }

std::vector<axis_type> macro_types(const sweep& swept) {
  std::vector<axis_type> types;
  types.reserve(swept.macro_axes.size());
  for (const auto& name : swept.macro_axes) { types.push_back({name}); }
  return types;
}

std::vector<swept_case> expand(const sweep& swept, const std::vector<axis_type>& types, const axis_set& chosen) {
  return expander(swept, types, chosen).run();
}

std::vector<named_values> macro_settings(const sweep& swept, const axis_set& chosen) {
  // The same sweep with its other axes struck out. A rule that names one of those may spare some cases, so it goes.
  sweep macros = swept;
  const auto is_other = [&](const std::string& name) { return !contains(swept.macro_axes, name); };
  const auto other_axis = [&](const axis_values& axis) { return is_other(axis.name); };
  std::erase_if(macros.axes.axes, other_axis);
  std::erase_if(macros.excludes, [&](const axis_set& set) { return std::ranges::any_of(set.axes, other_axis); });
  for (auto& zip : macros.zips) {
    std::erase_if(zip, [&](const auto& member) { return is_other(member.first); });
  }
  for (auto& entry : macros.entries) {
    std::erase_if(entry.axes, other_axis);
    entry.settings = {};
  }
  std::vector<named_values> settings;
  for (auto& one : expand(macros, macro_types(swept), chosen)) { settings.push_back(std::move(one.axes)); }
  return settings;
}

std::string macro_text(const value& given) {
  const auto* truth = std::get_if<bool>(&given);
  return truth != nullptr ? std::to_string(static_cast<int>(*truth)) : to_string(given);
}

}  // namespace kduel
