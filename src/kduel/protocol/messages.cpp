// A message is the JSON list [its position in the variant, its members].
#include <kduel/protocol/messages.hpp>

#include <kduel/base/digest.hpp>
#include <kduel/base/launched_json.hpp>

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define KDUEL_EMPTY_RECORD(Type)      \
  void to_json(json&, const Type&) {} \
  void from_json(const json&, Type&) {}
// NOLINTEND(bugprone-macro-parentheses)

namespace kduel {

namespace abi {
KDUEL_RECORD(element_type, kind, size, lanes, is_complex)
}  // namespace abi

KDUEL_RECORD(axis_type, name, kind, optional, defaults, choices, least, most)
KDUEL_RECORD(workload_type, name, axes)
KDUEL_RECORD(tolerance, relative, absolute, outliers)
KDUEL_RECORD(places, host, device)
KDUEL_RECORD(array_form, where, type, shape, strides, offset, recipe)
KDUEL_RECORD(buffer_outline, name, role, type, count, generated, length, leader, any_order, allowed, like_old_side,
             has_own_check, array)
KDUEL_RECORD(call_layout, buffers, arguments, where, has_reference, digest)
KDUEL_RECORD(variant_outline, name, where, places)
KDUEL_RECORD(case_outline, status, message, variants, buffers, places, has_reference, like_old_side, is_python,
             input_axes, flops)
KDUEL_RECORD(device_facts, name, uuid, pci_id, arch, memory_bytes, can_share, can_hold)
KDUEL_RECORD(device_list, devices, driver, why_none)
KDUEL_RECORD(answer, lengths, digests, old_errors)
KDUEL_RECORD(check_report, mismatch, for_own_check, tolerance_used, largest_errors)
KDUEL_RECORD(pacing, style, hold_s)
KDUEL_RECORD(timer_facts, trace_step_s, event_step_s, event_excess_s, usual_gap_s)
KDUEL_RECORD(floor_time, seconds, bytes, timers)

// A list of whole nanoseconds, since there is one for every launch.
void to_json(json& list, const launch_time& one) {
  list = json::array();
  for (const double seconds : {one.seconds, one.host_s, one.before_each_s, one.collect_s}) {
    list.push_back(std::llround(seconds * 1e9));
  }
  list.push_back(one.hold_expired);
  list.push_back(one.most_blocks);
  list.push_back(one.gaps);
}

void from_json(const json& list, launch_time& one) {
  const auto seconds = [&](std::size_t at) { return list.at(at).get<double>() * 1e-9; };
  one = {seconds(0),
         seconds(1),
         seconds(2),
         seconds(3),
         list.at(4).get<bool>(),
         list.at(5).get<std::uint64_t>(),
         list.at(6).get<std::size_t>()};
}

namespace protocol {

KDUEL_RECORD(block_name, where, number)
KDUEL_EMPTY_RECORD(done)
KDUEL_RECORD(remark, text)
KDUEL_RECORD(workload_list, workloads)
KDUEL_RECORD(outline_list, outlines)
KDUEL_RECORD(case_opened, buffers, is_sanitized)
KDUEL_RECORD(generated, digest, layout)
KDUEL_RECORD(answer_kept, right, impossible, layout)
KDUEL_RECORD(launched, count, checked, notes, used_threads, returned_bytes, layout)
KDUEL_RECORD(launch_times, times)
KDUEL_RECORD(work_list, work)
KDUEL_RECORD(pinned, core)
KDUEL_RECORD(thrown, message, is_skip)
KDUEL_RECORD(block_wanted, name, bytes)
KDUEL_RECORD(block_granted, address, bytes)
KDUEL_EMPTY_RECORD(block_made)
KDUEL_EMPTY_RECORD(list_devices)
KDUEL_RECORD(list_workloads, module)
KDUEL_RECORD(outline_cases, module, workload, cases)
KDUEL_RECORD(start_device, device)
KDUEL_EMPTY_RECORD(try_trace)
KDUEL_RECORD(pin, core, where_it_is)
KDUEL_RECORD(forget_blocks, names)
KDUEL_EMPTY_RECORD(close_case)
KDUEL_RECORD(open_keeper, module, folder, id, places, input_files, seed, is_alone)
KDUEL_RECORD(generate, input_set)
KDUEL_RECORD(keep_answer, from_side_at, layout)
KDUEL_RECORD(vet_tolerances, old_errors)
KDUEL_RECORD(run_own_checks, where, outputs)
KDUEL_EMPTY_RECORD(inspect)
KDUEL_RECORD(time_floor, where, returned_bytes)
KDUEL_RECORD(open_side, side, module, folder, id, variant, buffers)
KDUEL_RECORD(set_up, side, layout)
KDUEL_RECORD(expect, side, right, layout)
KDUEL_RECORD(launch, side, count, kind, how)
KDUEL_RECORD(take_times, side, usual_gap_s)
KDUEL_RECORD(list_work, side)

namespace {
template <class Message>
std::string encode_any(const Message& message) {
  json list = json::array({message.index(), nullptr});
  std::visit([&](const auto& held) { to_json(list[1], held); }, message);
  return dump(list);
}

template <class... Kinds>
void decode_any(std::string_view line, std::variant<Kinds...>& message) {
  const json list = parse_json(line);
  const auto wanted = list.at(0).get<std::size_t>();
  if (wanted >= sizeof...(Kinds)) { throw std::runtime_error("a message of no known kind"); }
  std::size_t position = 0;
  ((position++ == wanted ? from_json(list.at(1), message.template emplace<Kinds>()) : void()), ...);
}
}  // namespace

std::string range_of_side(const std::string& label) { return "side_" + digest_of(label).substr(0, 12); }

std::string encode(const request& message) { return encode_any(message); }
std::string encode(const reply& message) { return encode_any(message); }

request decode_request(std::string_view line) {
  request message;
  decode_any(line, message);
  return message;
}

reply decode_reply(std::string_view line) {
  reply message;
  decode_any(line, message);
  return message;
}

}  // namespace protocol

}  // namespace kduel
