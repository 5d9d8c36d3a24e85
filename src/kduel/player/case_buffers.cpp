#include <kduel/player/case_buffers.hpp>

#include <algorithm>
#include <numeric>

namespace kduel {

std::vector<std::size_t> output_numbers(const std::vector<buffer_outline>& outlines) {
  std::vector<std::size_t> numbers;
  for (std::size_t number = 0; number < outlines.size(); ++number) {
    if (outlines[number].is_output()) { numbers.push_back(number); }
  }
  return numbers;
}

std::vector<output_rule> output_rules(const std::vector<buffer_outline>& outlines) {
  const auto numbers = output_numbers(outlines);
  const auto position = [&](std::size_t number) -> std::size_t {
    return std::ranges::lower_bound(numbers, number) - numbers.begin();
  };
  std::vector<output_rule> rules;
  for (const std::size_t number : numbers) {
    const buffer_outline& output = outlines[number];
    const std::size_t leader = leader_of(outlines, static_cast<int>(number));
    const int length = leader == number ? output.length : abi::no_buffer;
    rules.push_back({output.name, output.type, output.count, position(leader),
                     length == abi::no_buffer ? std::nullopt : std::optional(position(length)),
                     leader == number && output.any_order, output.allowed, output.like_old_side, output.has_own_check});
  }
  return rules;
}

case_buffers::case_buffers(workbench& bench, abi::place where, const std::vector<buffer_outline>& outlines)
    : bench_(&bench), where_(where), outlines_(&outlines) {
  const std::span guarded_ones(outlines.begin(), std::ranges::find_if(outlines, &buffer_outline::is_returned));
  std::vector<std::size_t> sizes(guarded_ones.size());
  std::ranges::transform(guarded_ones, sizes.begin(), &buffer_outline::bytes);
  for (const auto& outline : guarded_ones) {
    const bool in_place = outline.role == abi::buffer_role::in_place;
    originals_.push_back(in_place ? sizes.size() : originals_.size());
    if (in_place) { sizes.push_back(outline.bytes()); }
  }
  const region block = bench.shared_block({where, protocol::block_name::buffers}, guarded_bytes(sizes));
  laid_out_ = lay_out(bench.machine_at(where), block.data, sizes);
  fence_in(bench.machine_at(where), block, laid_out_);
  lay_out_returned();
}

std::vector<region> case_buffers::packed_in(int block, std::span<const std::size_t> sizes, bool writable) const {
  constexpr std::size_t alignment = 256;
  const auto room_for = [](std::size_t bytes) { return (bytes / alignment + 1) * alignment; };
  const std::size_t total = std::transform_reduce(sizes.begin(), sizes.end(), std::size_t{0}, std::plus(), room_for);
  std::byte* next = sizes.empty() ? nullptr : bench_->shared_block({where_, block}, total, writable).data;
  std::vector<region> parts(sizes.size());
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    parts[i] = {std::exchange(next, next + room_for(sizes[i])), sizes[i]};
  }
  return parts;
}

void case_buffers::lay_out_returned() {
  std::vector<std::size_t> sizes;
  for (const auto& outline : std::span(*outlines_).subspan(originals_.size())) { sizes.push_back(outline.bytes()); }
  returned_ = packed_in(protocol::block_name::returned, sizes, true);
  output_numbers_ = output_numbers(*outlines_);
  outputs_.clear();
  for (const std::size_t number : output_numbers_) { outputs_.push_back(buffer(number).data); }
}

std::vector<void*> case_buffers::pointers_for(const description& declared) const {
  std::map<std::string_view, region> by_name;
  for (const auto& outline : *outlines_) { by_name[outline.name] = buffer(&outline - outlines_->data()); }
  std::vector<void*> pointers;
  for (const auto& own : declared.buffers) {
    const auto shared = by_name.find(own.name);
    if (shared == by_name.end() || shared->second.bytes != own.bytes()) {
      throw std::runtime_error(fmt::format("buffer \"{}\" changed when the case was described again", own.name));
    }
    pointers.push_back(shared->second.data);
  }
  return pointers;
}

std::vector<region> case_buffers::produced(std::span<const std::size_t> lengths) const {
  std::vector<region> parts(outputs_.size());
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    parts[i] = {outputs_[i], lengths[i] * (*outlines_)[output_numbers_[i]].type.size};
  }
  return parts;
}

std::vector<std::byte*> case_buffers::kept_answer(std::span<const std::size_t> lengths, bool writable) const {
  std::vector<std::size_t> sizes(outputs_.size());
  std::ranges::transform(produced(lengths), sizes.begin(), &region::bytes);
  std::vector<std::byte*> kept(outputs_.size());
  std::ranges::transform(packed_in(protocol::block_name::right_answer, sizes, writable), kept.begin(), &region::data);
  return kept;
}

void case_buffers::reset_outputs(std::uint8_t pattern, std::span<const std::size_t> lengths) const {
  std::vector<region> parts;
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    const buffer_outline& output = (*outlines_)[output_numbers_[i]];
    if (output.is_input() || output.is_returned()) { continue; }
    parts.push_back({outputs_[i], (lengths.empty() ? output.count : lengths[i]) * output.type.size});
  }
  bench_->machine_at(where_).fill(parts, pattern);
  restore_in_place();
}

void case_buffers::restore_in_place() const {
  for (const std::size_t number : output_numbers_) {
    if ((*outlines_)[number].role != abi::buffer_role::in_place) { continue; }
    bench_->machine_at(where_).copy(buffer(number).data, input(number).data, input(number).bytes);
  }
}

}  // namespace kduel
