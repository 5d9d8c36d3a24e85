#include <kduel/player/keeper.hpp>

#include <kduel/base/digest.hpp>
#include <kduel/check/element.hpp>
#include <kduel/measure/floor.hpp>
#include <kduel/player/loader.hpp>
#include <kduel/player/python/python_case.hpp>
#include <kduel/sweep/npy.hpp>
#include <kduel/workload/rng.hpp>

#include <set>

namespace kduel {

namespace {
abi::place other_than(abi::place where) { return where == abi::place::host ? abi::place::device : abi::place::host; }

/// By name, so that adding a buffer leaves the others' data as it was.
std::uint64_t seed_for(std::uint64_t seed, int input_set, std::string_view name) {
  seed = mix(mix(seed) + 1 + static_cast<std::uint64_t>(input_set));
  for (const unsigned char letter : name) { seed = mix(seed + letter); }
  return seed;
}

/// The buffers, but empty unless a generator at that place may write them.
std::vector<buffer_outline> only_generated_at(abi::place where, const description& declared) {
  std::set<int> written;
  for (const auto& [only, generator] : declared.generators) {
    if (generator.where == where) { written.insert(only); }
  }
  auto buffers = declared.buffers;
  for (int i = 0; i < std::ssize(buffers); ++i) {
    if (!buffers[i].is_input() || !(written.contains(i) || written.contains(abi::no_buffer))) { buffers[i].count = 0; }
  }
  return buffers;
}
}  // namespace

keeper::keeper(workbench& bench, protocol::open_keeper opened)
    : bench_(&bench), opened_(std::move(opened)), steps_(bench) {
  bench.enter(phase::describing);
  declared_ = describe_case(opened_.module, opened_.id.workload, opened_.id.axes);
  bench.enter(phase::own_work);
  if (!declared_->python) { open_sites(); }
}

void keeper::open_sites() {
  sites_.clear();
  if (declared_->reference) { opened_.places.add(declared_->reference.where); }
  for (const auto& [buffer, check] : declared_->own_checks) { opened_.places.add(check.where); }
  for (const abi::place where : {abi::place::device, abi::place::host}) {
    if (opened_.places.has(where)) {
      sites_.emplace(where, site{{*bench_, where, buffers()}});
      bench_->at(where).checks->start_case(output_rules(buffers()));
    } else if (std::ranges::any_of(declared_->generators, [&](const auto& one) { return one.second.where == where; })) {
      sites_.emplace(where, site{{*bench_, where, generated_only_ = only_generated_at(where, *declared_)}});
    }
  }
}

void keeper::make_python_inputs() {
  declared_->python->make_inputs(*bench_, seed_for(opened_.seed, input_set_, ""), opened_.input_files);
  opened_.places = layout()->places();
  open_sites();
}

void keeper::declare_returned(std::span<const array_form> forms) {
  declared_->python->declare_returned(forms);
  for (auto& [where, one] : sites_) {
    one.buffers.lay_out_returned();
    bench_->at(where).checks->start_case(output_rules(buffers()));
  }
}

std::optional<call_layout> keeper::layout() const {
  if (!declared_->python) { return std::nullopt; }
  call_layout known = declared_->python->layout();
  known.digest = digest_;
  return known;
}

void keeper::bring(abi::place where, std::size_t buffer) {
  site& here = site_at(where);
  if (here.is_current[buffer]) { return; }
  here.is_current[buffer] = true;
  const region input = here.buffers.input(buffer);
  const auto there = sites_.find(other_than(where));
  if (there != sites_.end() && there->second.is_current[buffer]) {
    bench_->machine_at(abi::place::device).copy(input.data, there->second.buffers.input(buffer).data, input.bytes);
  } else {
    bench_->machine_at(where).fill({&input, 1}, 0);
  }
}

region keeper::claim(abi::place where, std::size_t buffer) {
  bring(where, buffer);
  for (auto& [place, one] : sites_) { one.is_current[buffer] = place == where; }
  return site_at(where).buffers.input(buffer);
}

/// A file has no second seed, so later sets come from the buffer's generator if it has one.
void keeper::load_files() {
  const abi::place where = main_place();
  for (const auto& [name, file] : opened_.input_files) {
    const int buffer = declared_->buffer_named(name);
    const buffer_outline& input = buffers().at(buffer);
    if (input_set_ > 0 && input.generated) { continue; }
    if (const npy_header header = read_npy_header(file); !npy_fits(header, input.type, input.count)) {
      throw std::runtime_error(fmt::format("{} holds {} {}, but \"{}\" has {} {}", fs::path(file).filename().string(),
                                           header.count, describe_type(header.type), name, input.count,
                                           describe_type(input.type)));
    }
    std::byte* first = claim(where, buffer).data;
    read_npy_data(file, [&](std::size_t offset, std::span<const char> piece) {
      bench_->machine_at(where).copy(first + offset, piece.data(), piece.size());
    });
  }
}

void keeper::run_generators() {
  int whole_generators = 0;
  for (const auto& [only, generator] : declared_->generators) {
    const bool is_whole = only == abi::no_buffer;
    if (is_whole) { load_files(); }  // it may derive other inputs from them
    std::vector<void*> pointers(buffers().size());
    for (std::size_t i = 0; i < pointers.size(); ++i) {
      if (is_whole ? buffers()[i].is_input() : std::cmp_equal(i, only)) {
        pointers[i] = claim(generator.where, i).data;
      }
    }
    steps_.seed =
        seed_for(opened_.seed, input_set_, is_whole ? std::to_string(whole_generators++) : buffers()[only].name);
    bench_->machine_at(generator.where).finish();
    steps_.call(generator, pointers);
    bench_->machine_at(generator.where).finish();
  }
  load_files();
}

std::string keeper::generate(int input_set) {
  input_set_ = input_set;
  bench_->enter(phase::generating);
  if (declared_->python) { make_python_inputs(); }
  for (auto& [where, one] : sites_) { one.is_current.assign(buffers().size(), false); }
  steps_.used.clear();
  run_generators();
  if (declared_->python) {
    declared_->python->take_inputs(*bench_, *layout(),
                                   [&](abi::place where) -> auto& { return site_at(where).buffers; });
    declared_->python->release();
  }
  bench_->enter(phase::own_work);
  for (auto& [where, one] : sites_) {
    if (!opened_.places.has(where)) { continue; }
    for (std::size_t i = 0; i < buffers().size(); ++i) {
      if (buffers()[i].is_input()) { bring(where, i); }
    }
    paint_bands(bench_->machine_at(where), one.buffers.with_bands(), input_set_);
    one.fingerprints = fingerprint_inputs(where);
  }
  std::map<std::string_view, std::uint64_t> by_name;
  for (std::size_t i = 0; i < buffers().size(); ++i) {
    if (buffers()[i].is_input()) { by_name[buffers()[i].name] = site_at(main_place()).fingerprints[i]; }
  }
  strings parts;
  for (const auto& [name, fingerprint] : by_name) { parts.push_back(fmt::format("{} {}", name, fingerprint)); }
  return digest_ = digest_of(parts);
}

std::vector<std::uint64_t> keeper::fingerprint_inputs(abi::place where) {
  std::vector<region> inputs(buffers().size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (buffers()[i].is_input()) { inputs[i] = site_at(where).buffers.input(i); }
  }
  return bench_->machine_at(where).fingerprints(inputs);
}

std::string keeper::find_damage(abi::place where) {
  const site& here = site_at(where);
  if (const auto stray = find_stray_write(bench_->machine_at(where), here.buffers.with_bands(), input_set_)) {
    return stray->words + " " + (stray->buffer < buffers().size() ? buffers()[stray->buffer].name : "a buffer");
  }
  const auto fingerprints = fingerprint_inputs(where);
  const std::size_t changed = std::ranges::mismatch(fingerprints, here.fingerprints).in1 - fingerprints.begin();
  return changed == here.fingerprints.size() ? "" : "changed its input " + buffers()[changed].name;
}

std::string keeper::inspect() {
  for (const auto& [where, one] : sites_) {
    if (std::string damage = opened_.places.has(where) ? find_damage(where) : ""; !damage.empty()) {
      generate(input_set_);
      return damage;
    }
  }
  return {};
}

void keeper::copy_across(abi::place from, regions parts, output_memory to) {
  bench_->machine_at(from).finish();
  for (std::size_t i = 0; i < parts.size(); ++i) {
    bench_->machine_at(abi::place::device).copy(to[i], parts[i].data, parts[i].bytes);
  }
}

void keeper::run_reference() {
  const abi::place where = declared_->reference.where;
  const case_buffers& here = site_at(where).buffers;
  here.reset_outputs(0);
  bench_->machine_at(where).finish();
  bench_->enter(phase::reference);
  steps_.call(declared_->reference, here.pointers_for(*declared_));
  bench_->machine_at(where).finish();
  if (const auto damage = find_damage(where); !damage.empty()) { throw std::runtime_error("it " + damage); }
  if (!declared_->python) { return; }
  declare_returned(declared_->python->returned(steps_).forms);
  declared_->python->store(buffers(), here, true);
  bench_->machine_at(where).finish();
  declared_->python->release();
}

protocol::answer_kept keeper::keep_answer(const protocol::keep_answer& wanted) {
  const auto& from_side_at = wanted.from_side_at;
  const abi::place where = answer_at_ = from_side_at.value_or(declared_->reference.where);
  site& here = site_at(where);
  if (!from_side_at) {
    run_reference();
  } else if (wanted.layout) {
    std::vector<array_form> forms;
    for (const auto& buffer : wanted.layout->buffers) {
      if (buffer.is_returned()) { forms.push_back(*buffer.array); }
    }
    declare_returned(forms);
  }
  checker& checks = *bench_->at(where).checks;
  std::vector<std::size_t> lengths;
  try {
    lengths = checks.lengths(here.buffers.outputs());
  } catch (const std::length_error& impossible) {
    if (!from_side_at) { throw; }
    return {.impossible = impossible.what()};
  }
  bench_->enter(phase::own_work);
  here.kept = here.buffers.kept_answer(lengths, true);
  right_ = checks.keep(here.buffers.outputs(), lengths, here.kept);
  if (const auto there = sites_.find(other_than(where)); opened_.places.has(other_than(where))) {
    auto parts = here.buffers.produced(lengths);
    for (std::size_t i = 0; i < parts.size(); ++i) { parts[i].data = here.kept[i]; }
    there->second.kept = there->second.buffers.kept_answer(lengths, true);
    copy_across(where, parts, there->second.kept);
  }
  return {.right = right_, .layout = layout()};
}

std::string keeper::passed_by_zeros(std::vector<double> old_errors) {
  answer right = right_;
  right.old_errors = std::move(old_errors);
  return bench_->at(answer_at_).checks->passed_by_zeros(right, site_at(answer_at_).kept);
}

std::string keeper::run_own_checks(abi::place where, const std::vector<std::size_t>& outputs) {
  const auto numbers = output_numbers(buffers());
  for (const std::size_t output : outputs) {
    const declared_step& check = declared_->own_checks.at(static_cast<int>(numbers.at(output)));
    const site& its_site = site_at(check.where);
    if (check.where != where) {
      copy_across(where, site_at(where).buffers.produced(right_.lengths), its_site.buffers.outputs());
    }
    steps_.right = its_site.kept[output];
    steps_.right_count = right_.lengths[output];
    steps_.accepted = false;
    bench_->enter(phase::own_check);
    steps_.call(check, its_site.buffers.pointers_for(*declared_));
    bench_->machine_at(check.where).finish();
    if (!steps_.accepted) { return buffers()[numbers[output]].name; }
  }
  return {};
}

floor_time keeper::time_floor(protocol::time_floor wanted) {
  const abi::place where = wanted.where;
  const case_buffers& here = site_at(where).buffers;
  auto written = here.produced(right_.lengths);
  for (region& part : std::span(written).last(std::ranges::count_if(buffers(), &buffer_outline::is_returned))) {
    part.bytes = std::min(part.bytes, wanted.returned_bytes);
    wanted.returned_bytes -= part.bytes;
  }
  std::vector<region> read;
  for (int i = 0; i < std::ssize(buffers()); ++i) {
    if (!buffers()[i].is_input()) { continue; }
    const std::size_t used =
        steps_.used.contains(i) ? std::min(steps_.used[i], buffers()[i].count) : buffers()[i].count;
    read.push_back({here.buffer(i).data, used * buffers()[i].type.size});
  }
  return measure_floor(bench_->machine_at(where), bench_->at(where).times, opened_.id.timing, read, written);
}

}  // namespace kduel
