// What the supervisor asks of a worker, and what it hears back: a line of JSON each way.
#pragma once

#include <kduel/compile/isolate.hpp>
#include <kduel/gpu/devices.hpp>
#include <kduel/result/result.hpp>
#include <kduel/sweep/axis_type.hpp>

#include <atomic>

namespace kduel {

/// The descriptors that a worker starts with.
inline constexpr int worker_channel = 3;
inline constexpr int worker_pulse = 4;

enum class phase { own_work, describing, generating, reference, setup, launch };

/// In memory that both processes map, so that the supervisor knows what a worker was doing when it hung or died.
struct pulse {
  static constexpr int no_side = -1;

  std::atomic<std::uint64_t> beats;
  std::atomic<kduel::phase> phase;
  std::atomic<int> side;

  void enter(kduel::phase entered, int of_side = no_side) {
    phase = entered;
    side = of_side;
    ++beats;
  }
};

pulse* map_pulse(int file);

struct buffer_outline {
  std::string name;
  std::string shape;  // "input of 1024 i32"
  std::string type;
  std::size_t count = 0;
  bool is_input = false;
  bool generated = false;
};

enum class declaration { fine, skipped, refused, failed };
constexpr auto names_of(declaration /*tag*/) { return std::array{"fine", "skipped", "refused", "failed"}; }

/// What a workload function said about one case.
struct case_outline {
  declaration status = declaration::fine;
  std::string message;
  strings variants;
  strings device_variants;
  bool device_exam = false;  // a generator or the reference needs the GPU
  std::vector<buffer_outline> buffers;
};

struct outline_request {
  loadable module;
  std::string workload;
  std::vector<named_values> cases;
};

struct case_order {
  case_result blank;  // sides whose status is not `ok` are left as they are
  std::vector<loadable> modules;
  std::vector<std::size_t> side_modules;
  std::size_t exam_module = 0;  // the one whose inputs and reference are used
  std::map<std::string, std::string> input_files;
  kduel::depth depth = depth::timed;
  std::size_t comparisons = 1;
  double budget_s = 0;
  std::uint64_t seed = 0;
  std::optional<int> device;
  std::string pci_id;
};

struct case_report {
  case_result measured;
  std::string driver;
  unsigned other_processes = 0;
};

}  // namespace kduel
