// Turns the user's lambdas into steps that kduel can call.
#pragma once

#include <kduel/workload/context.hpp>
#include <kduel/workload/errors.hpp>

namespace kduel {

namespace detail {
// A module has its own copy of the CUDA runtime, so only code inside it can see that a launch was rejected.
[[gnu::visibility("hidden")]] inline void (*check_launches)() = nullptr;

#ifdef __CUDACC__
[[gnu::visibility("hidden")]] inline const bool launches_are_checked = [] {
  check_launches = [] {
    const cudaError_t status = cudaGetLastError();
    if (status != cudaSuccess) { throw error(cudaGetErrorString(status)); }
  };
  return true;
}();
#endif

template <class OnHost, class OnDevice, class Action>
abi::step make_step(Action action) {
  constexpr bool on_host = std::is_invocable_v<Action&, OnHost>;
  static_assert(on_host != std::is_invocable_v<Action&, OnDevice>,
                "a step takes kduel::host or kduel::device (a generator: kduel::host_inputs or kduel::device_inputs)");
  using context = std::conditional_t<on_host, OnHost, OnDevice>;
  const auto call = [](void* object, abi::context& given) {
    (*static_cast<Action*>(object))(context(given));
    if (!on_host && check_launches != nullptr) { check_launches(); }
  };
  const auto destroy = [](void* object) { delete static_cast<Action*>(object); };
  return {new Action(static_cast<Action&&>(action)), call, destroy, context::where};
}

template <class T, class Context, class Check>
struct own_check {
  Check decide;

  void operator()(Context wrapper) {
    abi::context& given = abi_context_of(wrapper);
    const T* right = static_cast<const T*>(given.right);
    if constexpr (Context::where == abi::place::host) {
      given.accepted = decide(wrapper, std::span<const T>(right, given.right_count));
    } else {
      given.accepted = decide(wrapper, right);
    }
  }
};
}  // namespace detail

template <class T>
template <class Check>
output_buffer<T> output_buffer<T>::accept(Check check) const {
  constexpr bool on_host = std::is_invocable_r_v<bool, Check&, host, std::span<const T>>;
  static_assert(on_host != std::is_invocable_r_v<bool, Check&, device, const T*>,
                "accept takes bool(kduel::host, std::span<const T> right) or bool(kduel::device, const T* right)");
  using wrapped = detail::own_check<T, std::conditional_t<on_host, host, device>, Check>;
  owner->set_own_check(number, detail::make_step<host, device>(wrapped{static_cast<Check&&>(check)}));
  return *this;
}

}  // namespace kduel
