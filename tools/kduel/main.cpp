#include "commands.hpp"

#include <kduel/base/console.hpp>
#include <kduel/base/process.hpp>
#include <kduel/player/serve.hpp>
#include <kduel/protocol/channel.hpp>

#include <unistd.h>

#include <csignal>
#include <new>

namespace {
using namespace kduel;

/// At once, since unwinding can itself need memory. A journal is already on disk.
void give_up_for_memory() {
  write_all(STDERR_FILENO, "kduel: too little host memory to go on\n");
  ::_exit(static_cast<int>(exit_code::not_measured));
}

exit_code dispatch(const cli::arguments& given) {
  switch (given.command) {
    case cli::subcommand::run:
    case cli::subcommand::gate: return cli::run_sweeps(given);
    case cli::subcommand::tune: return cli::tune(given);
    case cli::subcommand::bisect: return cli::bisect(given);
    case cli::subcommand::compare: return cli::compare(given);
    case cli::subcommand::build: return cli::build(given);
    case cli::subcommand::report: return cli::report(given);
    case cli::subcommand::trend: return cli::trend(given);
    case cli::subcommand::merge: return cli::merge(given);
    case cli::subcommand::list: return cli::list(given);
    case cli::subcommand::init: break;
  }
  return cli::init(given);
}
}  // namespace

int main(int count, char** words) {
  // A closed pipe or a file that is too large must be a failed write, after which work can still be saved.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);
  try {
    if (count == 2 && std::string_view(words[1]) == player_argument) { return serve_requests(); }
    std::set_new_handler(give_up_for_memory);
    const auto given = cli::parse_arguments(count, words);
    return static_cast<int>(given ? dispatch(*given) : exit_code::fine);
  } catch (const interrupted& stop) {
    end_progress();
    std::signal(stop.signal, SIG_DFL);
    std::raise(stop.signal);  // so that a calling shell stops too
    return 128 + stop.signal;
  } catch (const failure& problem) {
    tell(problem.what());
    return static_cast<int>(problem.code());
  } catch (const std::exception& problem) {
    tell(problem.what());
    return static_cast<int>(exit_code::not_measured);
  }
}
