// Declares the reference and the four forms of an operation, from one function that makes its task for either place.
#pragma once

#include "../forms.hpp"
#include "reference.hpp"
#include "table_input.hpp"

#include <cuda_runtime_api.h>

#include <list>

namespace kduel::kernels::rows {

/// Turns buffers and tables into what a task holds.
template <class Context>
class placer {
 public:
  /// A table's columns must be on the device too. They are copied in the untimed set-up, as a library keeps them.
  explicit placer(Context context, bool setting_up = false) : context_(context), setting_up_(setting_up) {}

  template <class Buffer>
  auto operator()(const Buffer& buffer) const {
    return address(context_, buffer);
  }

  table operator()(const table_input& input) {
    if constexpr (Context::where == abi::place::host) {
      const std::vector<column>& columns = on_host_.emplace_back(input.columns(context_));
      return make_table(columns, columns.data(), input.rows());
    } else {
      auto* placed = context_.template state<column>(input.types().size());
      if (setting_up_) {
        const std::vector<column> columns = input.columns(context_);
        check(cudaMemcpyAsync(placed, columns.data(), std::span(columns).size_bytes(), cudaMemcpyHostToDevice,
                              context_.stream()));
        check(cudaStreamSynchronize(context_.stream()));
      }
      return make_table(input.types(), placed, input.rows());
    }
  }

  [[nodiscard]] column only_column(const table_input& input) const { return input.columns(context_).front(); }

 private:
  Context context_;
  bool setting_up_;
  std::list<std::vector<column>> on_host_;
};

template <form Form, class MakeTask>
void add_form(problem& p, const char* name, const MakeTask& make_task) {
  const auto launch = [=](device gpu) {
    placer place(gpu);
    enqueue<Form>(gpu, make_task(place));
  };
  p.variant(name, launch).setup([=](device gpu) {
    placer place(gpu, true);
    make_task(place);
  });
}

/// `make_task` takes a placer of either kind.
template <class MakeTask>
void add_sides(problem& p, const MakeTask& make_task) {
  p.reference([=](host h) {
    placer place(h);
    reference(make_task(place));
  });
  add_form<form::fused>(p, "fused", make_task);
  add_form<form::noinline>(p, "noinline", make_task);
  add_form<form::split>(p, "split", make_task);
  add_form<form::tuned>(p, "tuned", make_task);
}

}  // namespace kduel::kernels::rows
