#include <kduel/player/workbench.hpp>

#include <kduel/gpu/devices.hpp>

namespace kduel {

namespace {
/// The supervisor holds a descriptor for each shared block, and may have only a thousand.
constexpr int most_shared_scratch = 64;
}  // namespace

workbench::workbench(channel& supervisor, pulse& doing)
    : supervisor_(&supervisor), doing_(&doing), host_(make_host_machine(), make_host_checker()) {}

void workbench::start_device(int device) {
  if (device_) { return; }
  auto card = gpu::make_machine(device);
  auto checks = make_device_checker(card->stream());
  device_.emplace(std::move(card), std::move(checks));
}

station& workbench::at(abi::place where) {
  if (where == abi::place::host) { return host_; }
  if (!device_) { throw std::runtime_error("the workload asked for the GPU only when it was described again"); }
  return *device_;
}

workbench::block workbench::map_from_supervisor(protocol::block_name name, std::size_t bytes, bool writable) {
  machine& owner = machine_at(name.where);
  supervisor_->send(encode(protocol::reply{protocol::block_wanted{name, bytes}}));
  std::optional<std::string> line;
  while (!(line = supervisor_->take_line())) {
    if (!supervisor_->read_more()) { throw std::runtime_error("the supervisor has gone"); }
  }
  const auto granted = std::get<protocol::block_granted>(protocol::decode_request(*line));
  descriptor file = supervisor_->take_file();
  if (!file) {
    file = owner.create_shared(granted.bytes);
    supervisor_->send(encode(protocol::reply{protocol::block_made{}}), file.get());
  }
  return {owner.map_shared(file, granted.address, granted.bytes, writable), granted.bytes, true};
}

workbench::block& workbench::obtain(protocol::block_name name, std::size_t bytes, bool writable) {
  block& held = blocks_[name];
  if (held.memory && held.bytes >= bytes) { return held; }
  held = {};  // first, so that the two never have to fit at once
  const bool is_private = is_alone || name.number >= most_shared_scratch;
  return held = is_private ? block{machine_at(name.where).allocate(bytes), bytes}
                           : map_from_supervisor(name, bytes, writable);
}

region workbench::shared_block(protocol::block_name name, std::size_t bytes, bool writable) {
  const block& held = obtain(name, bytes, writable);
  return {held.memory.get(), held.bytes};
}

std::byte* workbench::scratch(abi::place where, int number, std::size_t bytes) {
  const protocol::block_name name{where, number};
  const guarded& known = blocks_[name].scratch;
  if (known.memory.data != nullptr && known.memory.bytes >= bytes) { return known.memory.data; }
  block& held = obtain(name, guarded_bytes({&bytes, 1}), true);
  held.scratch = lay_out(machine_at(where), held.memory.get(), {&bytes, 1}).front();
  fence_in(machine_at(where), {held.memory.get(), held.bytes}, {&held.scratch, 1});
  return held.scratch.memory.data;
}

guarded workbench::guarded_scratch(abi::place where, int number, std::size_t bytes) {
  scratch(where, number, bytes);
  return lay_out(machine_at(where), blocks_[{where, number}].memory.get(), {&bytes, 1}).front();
}

void workbench::forget(const std::vector<protocol::block_name>& names) {
  for (const auto& name : names) { blocks_.erase(name); }
}

void workbench::close_case() {
  std::erase_if(blocks_, [](const auto& named) { return !named.second.is_shared; });
  for (auto& [name, held] : blocks_) { held.scratch = {}; }
  if (device_) { device_->times.drop_trace(); }
}

}  // namespace kduel
