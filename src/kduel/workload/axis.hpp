// Axes, and how their values become the typed parameters of a workload function.
#pragma once

#include <kduel/workload/buffer.hpp>
#include <kduel/workload/errors.hpp>

#include <initializer_list>
#include <limits>

namespace kduel {

/// The name and default values of one parameter. Its type comes from the parameter. Strings must be literals.
class axis {
 public:
  using values = std::initializer_list<abi::value>;

  axis(const char* name, values defaults) : name_(name), defaults_(defaults) {}

  /// The strings that are allowed. An enum parameter gets the position of the chosen one.
  axis& of(values choices) {
    choices_ = choices;
    return *this;
  }

  axis& at_least(long double least) { return between(least, most_); }

  axis& between(long double least, long double most) {
    least_ = least;
    most_ = most;
    return *this;
  }

 private:
  friend class workload;

  // The lists live only until the registration's constructor has copied them.
  const char* name_;
  values defaults_;
  values choices_;
  long double least_ = std::numeric_limits<long double>::lowest();
  long double most_ = std::numeric_limits<long double>::max();
};

/// The parameter of a type axis. Its values are named as `label_of` names them.
template <class... Types>
struct one_of {
  std::size_t index = 0;

  /// Calls `action.template operator()<T>()`, as `[&]<class T>() { ... }` expects, with the chosen type.
  template <class Action>
  void visit(Action action) const {
    std::size_t position = 0;
    ((position++ == index ? void(action.template operator()<Types>()) : void()), ...);
  }
};

namespace detail {
inline std::size_t choice_index(const abi::axis& axis, const abi::value& given) {
  for (std::size_t i = 0; i < axis.choice_count; ++i) {
    if (__builtin_strcmp(axis.choices[i].string.data, given.string.data) == 0) { return i; }
  }
  refuse("an enum axis must list its names: kduel::axis{...}.of({...})");
}

template <class T>
concept optional_like = requires(T maybe) { maybe.has_value(); };

template <class T>
struct parameter {
  static void constrain(abi::axis& axis) {
    if constexpr (optional_like<T>) {
      parameter<typename T::value_type>::constrain(axis);
      axis.optional = true;
    } else if constexpr (std::is_arithmetic_v<T>) {
      axis.kind = abi::value(T{}).kind;
      constexpr auto least = static_cast<long double>(std::numeric_limits<T>::lowest());
      constexpr auto most = static_cast<long double>(std::numeric_limits<T>::max());
      if (axis.least < least) { axis.least = least; }
      if (axis.most > most) { axis.most = most; }
    } else {
      axis.kind = abi::value_kind::string;
    }
  }

  static T from(const abi::axis& axis, const abi::value& given) {
    if constexpr (optional_like<T>) {
      const bool automatic = given.kind == abi::value_kind::string && __builtin_strcmp(given.string.data, "auto") == 0;
      return automatic ? T{} : T{parameter<typename T::value_type>::from(axis, given)};
    } else if constexpr (std::is_arithmetic_v<T>) {
      return given.kind == abi::value_kind::real ? static_cast<T>(given.real) : static_cast<T>(given.integer);
    } else if constexpr (std::is_enum_v<T>) {
      return static_cast<T>(choice_index(axis, given));
    } else {
      return T{given.string.data};
    }
  }
};

template <class... Types>
struct parameter<one_of<Types...>> {
  static_assert(((element_type_of<Types>().kind != abi::element_kind::bytes) && ...),
                "one_of takes number types; choose among others with an enum axis");

  template <class T>
  static constexpr type_label label = label_of(element_type_of<T>());

  static void constrain(abi::axis& axis) {
    static const abi::value names[] = {static_cast<const char*>(label<Types>.text)...};
    axis.kind = abi::value_kind::string;
    axis.choices = names;
    axis.choice_count = sizeof...(Types);
  }

  static one_of<Types...> from(const abi::axis& axis, const abi::value& given) { return {choice_index(axis, given)}; }
};
}  // namespace detail

}  // namespace kduel
