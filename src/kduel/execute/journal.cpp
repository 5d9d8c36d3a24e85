#include <kduel/execute/journal.hpp>

#include <kduel/base/clock.hpp>
#include <kduel/base/console.hpp>
#include <kduel/base/lock.hpp>
#include <kduel/result/file.hpp>
#include <kduel/result/match.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

namespace kduel {

namespace {
bool has_content(const fs::path& path) {
  std::error_code missing;
  return fs::is_regular_file(path, missing) && fs::file_size(path, missing) > 0;
}

bool is_failed(exit_code code) { return code == exit_code::wrong || code == exit_code::not_measured; }

bool holds_failed_run(const fs::path& path) {
  try {
    return is_failed(judge(load_result(path)).code);
  } catch (const failure&) { return false; }
}

bool holds_timings(const fs::path& path) {
  try {
    return load_result(path).depth == depth::timed;
  } catch (const failure&) { return false; }
}

bool has_findings(const result& whole) {
  return std::ranges::any_of(whole.cases, [](const case_result& one) {
    return std::ranges::any_of(one.sides, [](const auto& side) {
      return side.status == side_status::ok || side.status == side_status::wrong;
    });
  });
}
}  // namespace

journal::journal(fs::path output, bool resume, result& started) : output_(std::move(output)) {
  if (output_.empty() || is_stream(output_)) { return; }
  path_ = with_suffix(output_, ".partial");
  file_ = descriptor(::open(path_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!file_) { fail_input("cannot write {}: {}", path_.string(), system_message()); }
  if (!try_lock(file_, lock_kind::exclusive)) { fail_input("another kduel is writing {}", output_.string()); }
  try {
    recover(resume, started);
  } catch (...) {
    remove_if_empty();
    throw;
  }
}

bool journal::remove_if_empty() const {
  if (has_content(path_)) { return false; }
  ::unlink(path_.c_str());
  return true;
}

void journal::recover(bool resume, result& started) {
  const std::string text = read_file(path_);
  auto content = parse_journal(text);
  std::size_t kept_bytes = 0;
  if (content && resume) {
    take_over(std::move(content->header), started);
    earlier_ = std::move(content->cases);
    kept_bytes = content->whole_bytes;
    has_header_ = true;
  } else if (content && !content->cases.empty()) {
    const fs::path aside = with_suffix(path_, ".previous");
    replace_file(aside, text);
    tell(fmt::format("starting over, since --resume was not given; the unfinished run is kept as {}", aside.string()));
  } else if (resume && has_content(output_)) {
    result stored = load_result(output_);
    for (auto& one : stored.cases) { earlier_.emplace(earlier_.size(), std::move(one)); }
    take_over(std::move(stored), started);
  }
  if (::ftruncate(file_.get(), static_cast<off_t>(kept_bytes)) != 0) {
    fail_unmeasured("cannot write {}: {}", path_.string(), system_message());
  }
  if (resume) { tell(fmt::format("resuming after {} finished cases", earlier_.size())); }
}

void journal::take_over(result earlier_run, result& started) {
  const run_record& now = started.runs.front();
  const run_record before = earlier_run.runs.size() == 1 ? earlier_run.runs.front() : run_record{};
  const bool same_code = before.code == now.code && earlier_run.environment.gpu == started.environment.gpu;
  if (before.sweep != now.sweep || before.shard != now.shard || before.shards != now.shards || !same_code) {
    fail_input("cannot resume {}: {} changed since it was started; run without --resume to start over",
               output_.string(),
               same_code ? "the sweep or its options have" : "the code, an input file or the GPU has");
  }
  started.runs.front().id = before.id;
}

void journal::begin(const result& started) {
  if (!file_ || std::exchange(has_header_, true)) { return; }
  append(journal_header(started));
  for (const auto& [number, one] : earlier_) { record(number, one); }
}

const case_result* journal::earlier(std::size_t number, const case_id& id) const {
  const auto found = earlier_.find(number);
  if (found == earlier_.end() || portable_key(found->second.id) != portable_key(id)) { return nullptr; }
  return std::ranges::count(found->second.sides, side_status::timeout, &side_result::status) == 0 ? &found->second
                                                                                                  : nullptr;
}

void journal::append(const std::string& line) {
  // A write outlives any kill. Only a crash of the machine needs the flush, which is too slow for every short case.
  const bool flush = seconds_now() - last_flush_ > 1;
  if (!write_all(file_.get(), line) || (flush && ::fdatasync(file_.get()) != 0)) {
    fail_unmeasured("cannot write {}: {}", path_.string(), system_message());
  }
  if (flush) { last_flush_ = seconds_now(); }
}

void journal::record(std::size_t number, const case_result& finished) {
  if (file_) { append(journal_entry(number, finished)); }
}

bool journal::holds_other_result(const result& ours) const {
  return file_ && has_content(output_) && read_file(output_).find(ours.runs.front().id) == std::string::npos;
}

void journal::finish(const result& whole, exit_code code) {
  if (output_.empty()) { return; }
  fs::path target = output_;
  const fs::path aside = with_suffix(output_, ".previous");
  if (!is_failed(code) && whole.depth != depth::timed && holds_other_result(whole) && holds_timings(output_)) {
    replace_file(aside, read_file(output_));
    tell(fmt::format("this run has no timings, so the earlier result is kept as {}", aside.string()));
  } else if (is_failed(code) && holds_other_result(whole)) {
    if (!has_findings(whole)) {
      target = with_suffix(output_, ".failed");
      tell(fmt::format("nothing was measured, so {} is left as it was; this run is in {}", output_.string(),
                       target.string()));
    } else if (!has_content(aside) || !holds_failed_run(output_)) {  // or a second failure would lose the last good run
      replace_file(aside, read_file(output_));
      tell(fmt::format("this run failed, so the earlier result is kept as {}", aside.string()));
    }
  }
  replace_file(target, serialize(whole));
  if (file_) { ::unlink(path_.c_str()); }
}

void journal::abandon(const result& partial) noexcept {
  if (!file_ || remove_if_empty()) { return; }
  try {
    tell(fmt::format("the finished cases are in {}; add --resume to go on", path_.string()));
    if (!holds_other_result(partial)) { replace_file(output_, serialize(partial)); }
  } catch (const std::exception& problem) { tell(problem.what()); }
}

}  // namespace kduel
