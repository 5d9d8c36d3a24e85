#include <kduel/run/worker/step_runner.hpp>

namespace kduel {

void step_runner::enter(const declared_step& step, const std::vector<void*>& pointers) {
  where_ = step.where;
  buffers = pointers.data();
  stream = memory_->machine_at(where_).stream();
  next_scratch_ = next_state_ = 0;
  step.call(step.object.get(), *this);
}

void step_runner::generate(const declared_step& generator, int only, std::uint64_t generator_seed) {
  seed = generator_seed;
  enter(generator, memory_->for_generator(generator.where, only));
  memory_->machine_at(generator.where).finish();
}

void step_runner::bind(abi::place where) {
  memory_->prepare(where);
  auto& pointers = pointers_.at(static_cast<std::size_t>(where));
  if (pointers.empty()) { pointers = memory_->pointers_for(*declared_, where); }
}

void step_runner::call(const declared_step& step) { enter(step, pointers_[static_cast<std::size_t>(step.where)]); }

void step_runner::run(const declared_step& step) {
  if (!step) { return; }
  bind(step.where);
  call(step);
  memory_->machine_at(step.where).finish();
}

std::vector<region> step_runner::poison_scratch(abi::place where, std::uint8_t pattern) {
  poison_ = pattern;
  std::vector<region> used;
  for (std::size_t i = 0; i < launch_scratch_.size(); ++i) {
    const guarded_block& block = pool_->at(static_cast<std::size_t>(where)).at(i);
    block.poison(launch_scratch_[i], pattern);
    used.push_back({block.data(), launch_scratch_[i]});
  }
  return used;
}

void step_runner::launch_watched(const declared_step& launch) {
  watching_ = true;
  call(launch);
  watching_ = false;
  launch_scratch_.resize(next_scratch_);
}

std::string step_runner::scratch_damage(abi::place where) {
  outgrown_.clear();
  for (std::size_t i = 0; i < launch_scratch_.size(); ++i) {
    auto stray = pool_->at(static_cast<std::size_t>(where)).at(i).damage(launch_scratch_[i], poison_, "its scratch");
    if (!stray.empty()) { return stray; }
  }
  return {};
}

void* step_runner::scratch(std::size_t bytes) {
  if (bytes >> 60U != 0) { throw out_of_memory("it asked for an impossible amount of scratch"); }
  auto& blocks = (*pool_)[site()];
  const std::size_t number = next_scratch_++;
  if (number == blocks.size()) { blocks.emplace_back(); }
  guarded_block& block = blocks[number];
  if (!block || block.capacity() < bytes) {
    if (watching_ && number < launch_scratch_.size()) { outgrown_.push_back(block); }
    block = {};  // first, so that the two never have to fit at once
    block = guarded_block(memory_->machine_at(where_), bytes);
  }
  if (watching_ && (number == launch_scratch_.size() || launch_scratch_[number] != bytes)) {
    launch_scratch_.resize(std::max(launch_scratch_.size(), number + 1));
    launch_scratch_[number] = bytes;
    block.poison(bytes, poison_);
  }
  return block.data();
}

void* step_runner::state(std::size_t bytes) {
  if (bytes >> 60U != 0) { throw out_of_memory("it asked for an impossible amount of state"); }
  auto& blocks = state_[site()];
  const std::size_t number = next_state_++;
  if (number == blocks.size()) { blocks.emplace_back(); }
  if (!blocks[number] || blocks[number].capacity() < bytes) {
    blocks[number] = guarded_block(memory_->machine_at(where_), bytes);
    blocks[number].poison(bytes, 0);
  }
  return blocks[number].data();
}

void step_runner::note(abi::text name, abi::value noted) {
  if (takes_notes) { set_value(notes, {name.data, name.size}, value_of(noted)); }
}

}  // namespace kduel
