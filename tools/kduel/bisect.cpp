// `kduel bisect`: the first commit between two at which a sweep is wrong, or slower.
#include "common.hpp"

#include <kduel/base/console.hpp>
#include <kduel/compile/git.hpp>
#include <kduel/drive/revision_duels.hpp>
#include <kduel/judge/wording.hpp>

namespace kduel::cli {

namespace {
/// What to say of the search's end, and whether it names one commit for sure.
std::pair<std::string, bool> conclusion(const bisection& found, const commit_reading& ends, const strings& commits,
                                        double threshold) {
  const std::string good = commits[found.last_good].substr(0, 12);
  const std::size_t skipped = found.first_bad - found.last_good - 1;
  if (!found.step.is_broken && !found.step.is_slower) {
    return {
        fmt::format("The loss came in several steps, each too small to see. This is the first commit that is slower "
                    "than the good end by over the threshold, but it is not slower than {}.",
                    good),
        false};
  }
  std::string text = ends.is_broken ? fmt::format("It is wrong or fails, unlike {}.", good)
                                    : fmt::format("It is {}.", pace_against(1 / found.step.ratio, good));
  if (!ends.is_broken && found.first_bad + 1 < commits.size() && ends.ratio / found.step.ratio > 1 + 2 * threshold) {
    text += fmt::format(" The loss came in several steps: to find the next, search again with --good {}.",
                        commits[found.first_bad].substr(0, 12));
  }
  if (skipped > 0) {
    text += fmt::format(" The cause may also be in the {} between them, which could not be built or measured.",
                        skipped == 1 ? "commit" : fmt::format("{} commits", skipped));
  }
  return {text, skipped == 0};
}
}  // namespace

exit_code bisect(const arguments& given) {
  catch_interrupts();
  session_options options = session_options_of(given);
  const auto sweeps = sweeps_of(options);
  const auto repository = git::repository_of(anchor_of(sweeps.front().matchups.front().new_side.build), true).value();
  const strings commits =
      git::first_parents(repository, options.revisions.old_revision, options.revisions.new_revision);

  revision_duels duels(std::move(options), commits);
  const commit_reading ends = duels.compare_ends();
  if (duels.witnesses().empty()) {
    duels.forget();
    fail_unmeasured("{} is neither wrong nor slower than {} on this sweep, so there is nothing to find",
                    *given.new_revision, *given.old_revision);
  }
  const auto& worst = duels.witnesses().front();
  const bisection found = kduel::bisect(duels, commits.size() - 1, ends, worst.threshold);
  const auto [text, is_sure] = conclusion(found, ends, commits, worst.threshold);
  const std::string& culprit = commits[found.first_bad];
  print(printable(fmt::format("{}: {} {} at {}", worst.title, worst.variant,
                              ends.is_broken ? "is wrong or fails" : "is " + pace_text(1 / ends.ratio),
                              *given.new_revision)) +
        "\n" +
        printable(fmt::format("First bad commit: {} {}", culprit.substr(0, 12), git::subject_of(repository, culprit))) +
        "\n" + text + "\n" + culprit + "\n");
  duels.forget();
  return is_sure ? exit_code::fine : exit_code::undecided;
}

}  // namespace kduel::cli
