#include <kduel/player/step_runner.hpp>

#include <kduel/base/parallel.hpp>

namespace kduel {

namespace {
constexpr std::uint64_t band_salt = 1;
}  // namespace

void step_runner::call(const declared_step& step, const std::vector<void*>& pointers) {
  where_ = step.where;
  buffers = pointers.data();
  stream = bench_->machine_at(where_).stream();
  next_scratch_ = next_state_ = 0;
  step.call(step.object.get(), *this);
}

void step_runner::call_launch(const declared_step& launch, const std::vector<void*>& pointers,
                              std::optional<std::uint8_t> poison) {
  in_launch_ = true;
  poison_ = poison;
  call(launch, pointers);
  in_launch_ = false;
  launch_scratch_.resize(std::min(launch_scratch_.size(), next_scratch_));
}

void step_runner::poison_scratch(abi::place where, int number, std::uint8_t poison) {
  scratch_use& use = launch_scratch_[number];
  const guarded& block = use.painted.emplace(bench_->guarded_scratch(where, number, use.bytes));
  bench_->machine_at(where).fill({&block.memory, 1}, poison);
  paint_bands(bench_->machine_at(where), {&block, 1}, band_salt);
}

void step_runner::prepare_scratch(abi::place where, std::optional<std::uint8_t> poison) {
  for (int number = 0; number < std::ssize(launch_scratch_); ++number) {
    launch_scratch_[number].painted.reset();
    bench_->scratch(where, number, launch_scratch_[number].bytes);
    if (poison) { poison_scratch(where, number, *poison); }
  }
}

std::string step_runner::find_stray_write(abi::place launch_at) {
  std::vector<guarded> painted;
  for (const auto& use : launch_scratch_) {
    if (use.painted) { painted.push_back(*use.painted); }
  }
  if (const auto stray = kduel::find_stray_write(bench_->machine_at(launch_at), painted, band_salt)) {
    return stray->words + " its scratch";
  }
  for (const auto& [where, blocks] : state_) {
    painted.resize(blocks.size());
    std::ranges::transform(blocks, painted.begin(), &own_block::laid_out);
    if (const auto stray = kduel::find_stray_write(bench_->machine_at(where), painted, band_salt)) {
      return stray->words + " its state";
    }
  }
  return {};
}

step_runner::own_block step_runner::allocate(std::size_t bytes) {
  machine& owner = bench_->machine_at(where_);
  if (exact_) {
    auto memory = owner.allocate(std::max<std::size_t>(bytes, 1));
    return {memory, {{memory.get(), bytes}}};
  }
  const std::size_t total = guarded_bytes({&bytes, 1});
  own_block made{owner.allocate(total)};
  made.laid_out = lay_out(owner, made.memory.get(), {&bytes, 1}).front();
  fence_in(owner, {made.memory.get(), total}, {&made.laid_out, 1});
  paint_bands(owner, {&made.laid_out, 1}, band_salt);
  return made;
}

void* step_runner::scratch(std::size_t bytes) {
  const std::size_t number = next_scratch_++;
  if (exact_) {
    auto& blocks = exact_scratch_[where_];
    blocks.resize(std::max(blocks.size(), number + 1));
    if (!blocks[number].memory || blocks[number].laid_out.memory.bytes != bytes) { blocks[number] = allocate(bytes); }
    return blocks[number].memory.get();
  }
  if (in_launch_ && (number == launch_scratch_.size() || launch_scratch_[number].bytes != bytes)) {
    launch_scratch_.resize(std::max(launch_scratch_.size(), number + 1));
    launch_scratch_[number] = {bytes};
    if (poison_) {
      poison_scratch(where_, static_cast<int>(number), *poison_);
      bench_->machine_at(where_).finish();  // the launch may use it on another stream
    }
  }
  return bench_->scratch(where_, static_cast<int>(number), bytes);
}

void* step_runner::state(std::size_t bytes) {
  auto& blocks = state_[where_];
  const std::size_t number = next_state_++;
  if (number == blocks.size()) { blocks.emplace_back(); }
  own_block& block = blocks[number];
  if (!block.memory || block.laid_out.memory.bytes < bytes) {
    block = allocate(bytes);
    bench_->machine_at(where_).fill({&block.laid_out.memory, 1}, 0);
    bench_->machine_at(where_).finish();
  }
  return block.laid_out.memory.data;
}

void step_runner::note(abi::text name, abi::value noted) {
  if (takes_notes) { set_value(notes, {name.data, name.size}, value_of(noted)); }
}

void step_runner::in_parallel(std::size_t count, void (*work)(void*, std::size_t, std::size_t), void* object) {
  const std::size_t parts = 4 * usable_cores();
  const std::size_t each = count / parts + 1;
  for_each_in_parallel(parts, usable_cores(), [&](std::size_t part) {
    work(object, std::min(count, part * each), std::min(count, (part + 1) * each));
  });
}

}  // namespace kduel
