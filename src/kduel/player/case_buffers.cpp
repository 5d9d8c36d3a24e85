#include <kduel/player/case_buffers.hpp>

#include <algorithm>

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
    : bench_(&bench), where_(where), outlines_(&outlines), output_numbers_(output_numbers(outlines)) {
  std::vector<std::size_t> sizes(outlines.size());
  std::ranges::transform(outlines, sizes.begin(), &buffer_outline::bytes);
  for (const auto& outline : outlines) {
    const bool in_place = outline.role == abi::buffer_role::in_place;
    originals_.push_back(in_place ? sizes.size() : originals_.size());
    if (in_place) { sizes.push_back(outline.bytes()); }
  }
  const region block = bench.shared_block({where, protocol::block_name::buffers}, guarded_bytes(sizes));
  laid_out_ = lay_out(bench.machine_at(where), block.data, sizes);
  fence_in(bench.machine_at(where), block, laid_out_);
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
  constexpr std::size_t alignment = 256;
  std::vector<std::size_t> offsets{0};
  for (const region part : produced(lengths)) {
    offsets.push_back(offsets.back() + (part.bytes / alignment + 1) * alignment);
  }
  std::byte* block = bench_->shared_block({where_, protocol::block_name::right_answer}, offsets.back(), writable).data;
  std::vector<std::byte*> kept(outputs_.size());
  for (std::size_t i = 0; i < kept.size(); ++i) { kept[i] = block + offsets[i]; }
  return kept;
}

void case_buffers::reset_outputs(std::uint8_t pattern, std::span<const std::size_t> lengths) const {
  std::vector<region> parts;
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    const buffer_outline& output = (*outlines_)[output_numbers_[i]];
    if (output.is_input()) { continue; }
    parts.push_back({outputs_[i], (lengths.empty() ? output.count : lengths[i]) * output.type.size});
  }
  bench_->machine_at(where_).fill(parts, pattern);
  restore_in_place();
}

void case_buffers::restore_in_place() const {
  for (const std::size_t number : output_numbers_) {
    if (originals_[number] == number) { continue; }
    bench_->machine_at(where_).copy(buffer(number).data, input(number).data, input(number).bytes);
  }
}

}  // namespace kduel
