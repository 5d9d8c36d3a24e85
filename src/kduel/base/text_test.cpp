#include <kduel/base/text.hpp>

#include <kduel/base/mutate.hpp>

#include <gmock/gmock.h>

namespace kduel {
namespace {

TEST(shell_words, split_into_the_arguments_that_they_were_made_of) {
  for (int round = 0; round < 500; ++round) {
    const strings arguments{"kduel", mutated("a b", "' \\\"$\n", rng(1, round)), "",
                            mutated("it's", "' \\", rng(2, round))};
    ASSERT_EQ(split_shell_words(shell_words(arguments)), arguments);
  }
}

}  // namespace
}  // namespace kduel
