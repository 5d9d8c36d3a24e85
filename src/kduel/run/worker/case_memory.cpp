#include <kduel/run/worker/case_memory.hpp>

#include <kduel/sweep/npy.hpp>

namespace kduel {

namespace {
abi::place other_than(abi::place where) { return where == abi::place::host ? abi::place::device : abi::place::host; }
}  // namespace

case_memory::case_memory(const description& exam, machines available) : exam_(&exam), machines_(available) {
  for (auto& one : sites_) { one.copies.resize(exam.buffers.size()); }
}

machine& case_memory::machine_at(abi::place where) const {
  machine* found = machines_.at(static_cast<std::size_t>(where));
  if (found == nullptr) { throw std::runtime_error("the workload asked for the GPU only when it was described again"); }
  return *found;
}

case_memory::copy& case_memory::allocated(abi::place where, std::size_t buffer) {
  copy& here = site_at(where).copies[buffer];
  const declared_buffer& declared = exam_->buffers[buffer];
  if (!here.block) {
    here.block = guarded_block(machine_at(where), declared.bytes());
    if (declared.role == abi::buffer_role::in_place) {
      here.original = guarded_block(machine_at(where), declared.bytes());
    }
  }
  return here;
}

void case_memory::bring(abi::place where, std::size_t buffer) {
  copy& here = allocated(where, buffer);
  if (std::exchange(here.current, true)) { return; }
  const copy& there = site_at(other_than(where)).copies[buffer];
  const std::size_t bytes = exam_->buffers[buffer].bytes();
  if (there.current) {
    machine_at(abi::place::device).copy(here.input(), there.input(), bytes);
  } else {
    machine_at(where).fill(here.input(), bytes, 0);
  }
}

std::byte* case_memory::claim(abi::place where, std::size_t buffer) {
  bring(where, buffer);
  site_at(other_than(where)).copies[buffer].current = false;
  return site_at(where).copies[buffer].input();
}

void case_memory::forget_inputs() {
  for (auto& one : sites_) {
    one.input_fingerprints.reset();
    for (auto& held : one.copies) { held.current = false; }
  }
  used_.clear();
  for (const auto& buffer : exam_->buffers) { used_.push_back(buffer.count); }
}

std::vector<void*> case_memory::for_generator(abi::place where, int only) {
  std::vector<void*> pointers(exam_->buffers.size());
  for (std::size_t i = 0; i < pointers.size(); ++i) {
    const bool wanted = only == abi::no_buffer ? exam_->buffers[i].is_input() : static_cast<int>(i) == only;
    if (wanted) { pointers[i] = claim(where, i); }
  }
  return pointers;
}

void case_memory::load_input(int buffer, const fs::path& npy_file, abi::place where) {
  if (const auto header = read_npy_header(npy_file);
      header.count * header.type.size != exam_->buffers.at(buffer).bytes()) {
    throw std::runtime_error(npy_file.filename().string() + " has changed its size");
  }
  std::byte* first = claim(where, buffer);
  read_npy_data(npy_file, [&](std::size_t offset, std::span<const char> piece) {
    machine_at(where).copy(first + offset, piece.data(), piece.size());
  });
}

void case_memory::set_used(int buffer, std::size_t count) {
  used_.at(buffer) = std::min(count, exam_->buffers.at(buffer).count);
}

void case_memory::prepare(abi::place where) {
  if (site_at(where).input_fingerprints) { return; }
  for (std::size_t i = 0; i < exam_->buffers.size(); ++i) {
    allocated(where, i);
    if (exam_->buffers[i].is_input()) { bring(where, i); }
  }
  site_at(where).input_fingerprints = fingerprint_inputs(where);
}

std::vector<std::uint64_t> case_memory::fingerprint_inputs(abi::place where) const {
  std::vector<region> inputs;
  for (std::size_t i = 0; i < exam_->buffers.size(); ++i) {
    const declared_buffer& declared = exam_->buffers[i];
    inputs.push_back({site_at(where).copies[i].input(), declared.is_input() ? declared.bytes() : 0});
  }
  return machine_at(where).fingerprints(inputs);
}

std::vector<void*> case_memory::pointers_for(const description& side, abi::place where) const {
  std::vector<void*> pointers;
  for (const auto& buffer : side.buffers) {
    const int shared = exam_->buffer_named(buffer.name);
    if (shared == abi::no_buffer || exam_->buffers[shared].bytes() != buffer.bytes()) {
      throw std::runtime_error(fmt::format("buffer \"{}\" changed when the case was described again", buffer.name));
    }
    pointers.push_back(site_at(where).copies[shared].block.data());
  }
  return pointers;
}

void case_memory::restore_in_place(abi::place where) {
  for (const auto& held : site_at(where).copies) {
    if (held.original) { machine_at(where).copy(held.block.data(), held.original.data(), held.block.capacity()); }
  }
}

void case_memory::reset_outputs(abi::place where, std::uint8_t pattern, std::uint8_t band_pattern) {
  for (std::size_t i = 0; i < exam_->buffers.size(); ++i) {
    const guarded_block& block = site_at(where).copies[i].block;
    block.paint_bands(block.capacity(), band_pattern);
    if (!exam_->buffers[i].is_input()) { machine_at(where).fill(block.data(), block.capacity(), pattern); }
  }
  restore_in_place(where);
}

std::string case_memory::damage(abi::place where, std::uint8_t band_pattern) const {
  const auto fingerprints = fingerprint_inputs(where);
  for (std::size_t i = 0; i < exam_->buffers.size(); ++i) {
    const guarded_block& block = site_at(where).copies[i].block;
    const std::string& name = exam_->buffers[i].name;
    if (auto stray = block.damage(block.capacity(), band_pattern, name); !stray.empty()) { return stray; }
    if (fingerprints[i] != site_at(where).input_fingerprints.value()[i]) { return "changed its input " + name; }
  }
  return {};
}

std::size_t case_memory::length_of(abi::place where, const declared_buffer& leader) const {
  if (leader.length == abi::no_buffer) { return leader.count; }
  const declared_buffer& holder = exam_->buffers[leader.length];
  std::array<std::byte, sizeof(std::uint64_t)> element{};
  machine_at(where).copy(element.data(), site_at(where).copies[leader.length].block.data(), holder.type.size);
  const long double length = number_at(element.data(), holder.type);
  if (length < 0 || length > leader.count) {
    throw std::length_error(fmt::format("{}[0] is {:.0f}, but {} has room for 0 to {} elements", holder.name, length,
                                        leader.name, leader.count));
  }
  return static_cast<std::size_t>(length);
}

std::vector<table> case_memory::read_outputs(abi::place where) const {
  std::map<int, table> by_leader;
  for (std::size_t i = 0; i < exam_->buffers.size(); ++i) {
    const declared_buffer& declared = exam_->buffers[i];
    if (!declared.is_output()) { continue; }
    const int leader = exam_->leader_of(static_cast<int>(i));
    table& rows = by_leader[leader];
    rows.any_order = exam_->buffers[leader].any_order;
    const std::size_t length =
        rows.columns.empty() ? length_of(where, exam_->buffers[leader]) : rows.columns.front().size();
    auto& values = rows.columns.emplace_back(column{declared.name, declared.type, declared.allowed, {}});
    values.bytes.resize(length * declared.type.size);
    machine_at(where).copy(values.bytes.data(), site_at(where).copies[i].block.data(), values.bytes.size());
  }
  std::vector<table> tables;
  for (auto& [leader, rows] : by_leader) { canonicalize(tables.emplace_back(std::move(rows))); }
  return tables;
}

std::vector<region> case_memory::outputs(abi::place where) const {
  std::vector<region> found;
  for (std::size_t i = 0; i < exam_->buffers.size(); ++i) {
    if (exam_->buffers[i].is_output()) {
      found.push_back({site_at(where).copies[i].block.data(), exam_->buffers[i].bytes()});
    }
  }
  return found;
}

std::vector<region> case_memory::used_inputs(abi::place where) const {
  std::vector<region> found;
  for (std::size_t i = 0; i < exam_->buffers.size(); ++i) {
    const declared_buffer& declared = exam_->buffers[i];
    if (declared.is_input()) {
      found.push_back({site_at(where).copies[i].block.data(), used_[i] * declared.type.size});
    }
  }
  return found;
}

std::vector<region> case_memory::produced_outputs(abi::place where, const std::vector<table>& produced) const {
  std::vector<region> found;
  for (const auto& rows : produced) {
    for (const auto& values : rows.columns) {
      found.push_back({site_at(where).copies[exam_->buffer_named(values.name)].block.data(), values.bytes.size()});
    }
  }
  return found;
}

}  // namespace kduel
