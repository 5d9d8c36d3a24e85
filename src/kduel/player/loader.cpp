#include <kduel/player/loader.hpp>

#include <kduel/base/failure.hpp>
#include <kduel/gpu/devices.hpp>
#include <kduel/player/python/interpreter.hpp>
#include <kduel/player/python/python_case.hpp>
#include <kduel/workload/errors.hpp>

#include <dlfcn.h>

#include <algorithm>
#include <set>
#include <span>

#define KDUEL_QUOTED(name) #name
#define KDUEL_NAME_OF(macro) KDUEL_QUOTED(macro)

namespace kduel {

namespace {
struct loaded_workload {
  const abi::workload* entry;  // null for one in Python
  workload_type type;
};

axis_type type_of(const abi::axis& axis) {
  axis_type type{axis.name, static_cast<axis_kind>(axis.kind), axis.optional};
  type.least = static_cast<double>(std::max<long double>(axis.least, type.least));
  type.most = static_cast<double>(std::min<long double>(axis.most, type.most));
  for (const auto& choice : std::span(axis.choices, axis.choice_count)) {
    type.choices.push_back(to_string(value_of(choice)));
  }
  for (const auto& given : std::span(axis.defaults, axis.default_count)) {
    type.defaults.push_back(type.accept(value_of(given)));
  }
  return type;
}

void* open_library(const std::string& path) {
  void* handle = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) { throw std::runtime_error(without_absolute_paths(::dlerror())); }
  return handle;
}

std::vector<loaded_workload> read_module(const std::string& module) {
  void* library = open_library(module);
  void* entry = ::dlsym(library, KDUEL_NAME_OF(KDUEL_MODULE_ENTRY));
  if (entry == nullptr && ::dlsym(library, "kduel_module_v1") != nullptr) {
    throw std::runtime_error("it was built with an earlier kduel's header; build it again with this one's");
  }
  const abi::workload* first = entry != nullptr ? reinterpret_cast<const abi::workload* (*)()>(entry)() : nullptr;
  if (first == nullptr) {
    throw std::runtime_error(
        "it registers no workload: it needs a kduel::workload at namespace scope, built with this "
        "kduel's header, and not left behind in a static archive");
  }
  std::vector<loaded_workload> workloads;
  for (const auto* one = first; one != nullptr; one = one->next) {
    if (std::ranges::any_of(workloads, [&](const auto& other) { return other.type.name == one->name; })) {
      throw std::runtime_error(fmt::format("it registers \"{}\" twice", one->name));
    }
    workload_type type{one->name};
    for (const auto& axis : std::span(one->axes, one->axis_count)) {
      if (std::ranges::count(type.axes, axis.name, &axis_type::name) > 0) {
        throw std::runtime_error(fmt::format("it has two axes named \"{}\"", axis.name));
      }
      type.axes.push_back(type_of(axis));
    }
    workloads.insert(workloads.begin(), {one, std::move(type)});
  }
  return workloads;
}

std::vector<loaded_workload> ask_python() {
  std::vector<loaded_workload> workloads;
  for (const json& listed : python::ask("list_workloads")) {
    workload_type type{listed.at("name")};
    for (const json& axis : listed.at("axes")) {
      auto& added = type.axes.emplace_back(axis_type{axis.at("name"), axis.at("kind")});
      added.choices = axis.at("choices");
      for (const json& given : axis.at("defaults")) { added.defaults.push_back(added.accept(given.get<value>())); }
    }
    workloads.push_back({nullptr, std::move(type)});
  }
  if (workloads.empty()) { throw std::runtime_error("it makes no kduel.Workload when it is imported"); }
  return workloads;
}

const std::vector<loaded_workload>& load(const std::string& module) {
  static std::map<std::string, std::vector<loaded_workload>> loaded;
  const auto found = loaded.find(module);
  if (found != loaded.end()) { return found->second; }
  return loaded.emplace(module, python::is_attached() ? ask_python() : read_module(module)).first->second;
}

value value_for(const axis_type& axis, const named_values& axes) {
  const value* given = find_value(axes, axis.name);
  if (given == nullptr && axis.defaults.empty()) { refuse(fmt::format("axis \"{}\" has no value", axis.name)); }
  try {
    return given != nullptr ? axis.accept(*given) : axis.defaults.front();
  } catch (const failure& problem) { refuse(problem.what()); }
}

std::unique_ptr<description> describe_in_python(const workload_type& type, const named_values& axes) {
  named_values values;
  for (const auto& axis : type.axes) { values.emplace_back(axis.name, value_for(axis, axes)); }
  auto described = std::make_unique<description>();
  described->python = std::make_shared<python::python_case>(*described, type.name, values);
  static const bool has_gpu = described->python->may_use_gpu() && !gpu::list_devices().devices.empty();
  if (has_gpu) { described->move_steps_to(abi::place::device); }
  return described;
}
}  // namespace

std::vector<workload_type> workloads_in(const std::string& module) {
  std::vector<workload_type> types;
  for (const auto& workload : load(module)) { types.push_back(workload.type); }
  return types;
}

std::unique_ptr<description> describe_case(const std::string& module, const std::string& workload,
                                           const named_values& axes) {
  const auto& workloads = load(module);
  const auto found = std::ranges::find(workloads, workload, [](const auto& one) -> auto& { return one.type.name; });
  if (found == workloads.end()) { refuse(fmt::format("it has no workload \"{}\"", workload)); }
  if (found->entry == nullptr) { return describe_in_python(found->type, axes); }

  // A workload may keep a string_view of an axis value in its variants, so strings are kept for good.
  static std::set<std::string> kept;
  std::vector<abi::value> values;
  for (const auto& axis : found->type.axes) {
    std::visit(
        [&]<class T>(const T& held) {
          if constexpr (std::is_same_v<T, std::string>) {
            values.emplace_back(*kept.insert(held).first);
          } else {
            values.emplace_back(held);
          }
        },
        value_for(axis, axes));
  }
  auto described = std::make_unique<description>();
  found->entry->describe(*found->entry, *described, values.data());
  return described;
}

}  // namespace kduel
