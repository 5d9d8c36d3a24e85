// Makes a workload function known to kduel when its module is loaded.
#pragma once

#include <kduel/workload/axis.hpp>
#include <kduel/workload/problem.hpp>

#include <utility>

namespace kduel {

namespace detail {
// Hidden, so that two builds loaded into one process keep separate lists whatever their compiler flags.
[[gnu::visibility("hidden")]] inline const abi::workload* registered = nullptr;
}  // namespace detail

/// Declare one at namespace scope: a name, the function, and an axis for each parameter after the first.
class workload {
 public:
  template <class... Parameters, class... Axes>
  workload(const char* name, void (*function)(problem&, Parameters...), const Axes&... axes)
      : axes_(new abi::axis[sizeof...(Axes) + 1]{copy<std::remove_cvref_t<Parameters>>(axes)...}) {
    static_assert(sizeof...(Parameters) == sizeof...(Axes), "give one kduel::axis for each parameter, in order");
    const auto describe = [](const abi::workload& self, abi::declarations& owner, const abi::value* values) {
      call<Parameters...>(self, owner, values, std::index_sequence_for<Parameters...>{});
    };
    entry_ = {name, axes_, sizeof...(Axes), reinterpret_cast<void (*)()>(function), describe, detail::registered};
    detail::registered = &entry_;
  }

  workload(const workload&) = delete;
  workload& operator=(const workload&) = delete;

 private:
  // Never freed: a registration lasts as long as its process.
  static const abi::value* keep(axis::values values) {
    auto* kept = new abi::value[values.size()];
    for (std::size_t i = 0; i < values.size(); ++i) { kept[i] = values.begin()[i]; }
    return kept;
  }

  template <class Parameter>
  static abi::axis copy(const axis& given) {
    abi::axis kept{.name = given.name_,
                   .defaults = keep(given.defaults_),
                   .default_count = given.defaults_.size(),
                   .choices = keep(given.choices_),
                   .choice_count = given.choices_.size(),
                   .least = given.least_,
                   .most = given.most_};
    detail::parameter<Parameter>::constrain(kept);
    return kept;
  }

  template <class... Parameters, std::size_t... Position>
  static void call(const abi::workload& self, abi::declarations& owner, [[maybe_unused]] const abi::value* values,
                   std::index_sequence<Position...> /*positions*/) {
    problem described(owner);
    reinterpret_cast<void (*)(problem&, Parameters...)>(self.function)(
        described, detail::parameter<std::remove_cvref_t<Parameters>>::from(self.axes[Position], values[Position])...);
  }

  const abi::axis* axes_;
  abi::workload entry_;
};

}  // namespace kduel

extern "C" [[gnu::visibility("default"), gnu::used]] inline const kduel::abi::workload* KDUEL_MODULE_ENTRY() {
  return kduel::detail::registered;
}
