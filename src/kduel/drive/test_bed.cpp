#include <kduel/drive/test_bed.hpp>

#include <kduel/base/console.hpp>

namespace kduel {

namespace {
/// With this variable every side would wait for the GPU, and kduel's own hold would too.
constexpr const char* blocking_launches = "CUDA_LAUNCH_BLOCKING";
}  // namespace

test_bed::test_bed(int device, depth how_far)
    : players_(how_far == depth::timed ? strings{blocking_launches} : strings{}), supervisor_(players_, device) {
  if (how_far == depth::timed && !contains({"", "0"}, environment_variable(blocking_launches))) {
    notices_.push_back(
        fmt::format("{} was set, and was taken away so that launches could be timed", blocking_launches));
  }
}

void test_bed::choose_timer(planned_case& planned, std::optional<timer_mode> of_baseline) {
  timing_mode& timing = planned.id.timing;
  const bool has_gpu = planned.needs_gpu() && supervisor_.card() != nullptr;
  if (const auto earlier = timing.timer_is_named ? timing.timer : of_baseline) {
    timing.timer = *earlier;
  } else if (has_gpu && !supervisor_.card()->can_hold) {
    timing.timer = timer_mode::wall;
    timing.timer_is_named = true;  // as it will read in the result
  } else if (has_gpu && players_.why_no_trace().empty()) {
    timing.timer = timer_mode::trace;
  }
  if (has_gpu && !supervisor_.card()->can_hold) {
    if (timing.timer != timer_mode::wall) {
      fail_unmeasured(R"(the "{}" timer needs a driver for CUDA 12.5 or later; this one allows only "wall")",
                      name_of(timing.timer));
    }
    constexpr const char* notice = "the driver is older than CUDA 12.5, so times include the cost of launching";
    if (!contains(notices_, notice)) { notices_.emplace_back(notice); }
  }
  if (has_gpu && timing.timer == timer_mode::trace && !players_.why_no_trace().empty()) {
    fail_unmeasured(R"(the {} asks for the "trace" timer, but {})", timing.timer_is_named ? "sweep" : "baseline",
                    players_.why_no_trace());
  }
}

void test_bed::describe_gpu(environment& into, bool is_needed) {
  if (const auto* card = supervisor_.card()) {
    into.gpu = card->name;
    into.driver = players_.devices().driver;
  } else if (is_needed) {
    fail_unmeasured("no GPU: {}. This sweep needs one; `kduel build` and host workloads do not",
                    players_.devices().why_none);
  }
}

void test_bed::finish(result& into) {
  players_.retire();
  end_progress();
  if (!supervisor_.driver().empty() && !into.environment.gpu.empty()) {
    into.environment.driver = fmt::format("{} ({})", supervisor_.driver(), into.environment.driver);
  }
  std::ranges::move(supervisor_.notices(), std::back_inserter(into.notices));
  into.complete = true;
}

}  // namespace kduel
