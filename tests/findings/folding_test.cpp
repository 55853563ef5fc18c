// One cause gives one finding, and two causes give two.
#include "findings/folding.h"

#include "check/twins.h"

namespace belay::test {
namespace {

using namespace AscendC;
using enum HardEvent;

class Folding : public Twins {
 protected:
  // Each rule that is left, with a "+" for each finding under it.
  Rules folded(const std::function<void(Ub&)>& kernel, const std::vector<Finding>& later = {},
               std::optional<Rule> ignored = {}) {
    run(kernel);
    std::vector<Finding>& findings = device.findings;
    fold_repeats(findings);
    std::erase_if(findings, [&](const Finding& finding) { return finding.rule == ignored; });
    findings.insert(findings.end(), later.begin(), later.end());
    fold_consequences(findings);
    Rules rules;
    for (const Finding& finding : findings) {
      const auto count = std::ranges::count_if(finding.notes, [](const Note& note) { return note.rule.has_value(); });
      rules.push_back(std::string(name_of(finding.rule)) + std::string(count, '+'));
    }
    return rules;
  }

  static std::vector<Finding> mismatch_of(uint64_t elements) {
    return {{.rule = rule::kOutputMismatch, .tensor = "a tensor", .damage = {{"a tensor", elements * sizeof(float)}}}};
  }

  GlobalTensor<float> input = device.global(counting<float>(256, 1));
};

TEST_F(Folding, RacesThatOneFlagWouldPreventAreOne) {
  const auto output = device.output<float>(64);
  const auto kernel = [&](bool orders_the_store) {
    return [=, this](Ub& ub) {
      const auto x = ub.fresh<float>(64);
      const auto y = ub.fresh<float>(64);
      DataCopy(x, input, 64);
      DataCopy(y, input, 64);
      Abs(x, x, 64);
      Abs(y, y, 64);
      if (orders_the_store) order<V_MTE3>();
      DataCopy(output, x, 64);
    };
  };
  EXPECT_EQ(folded(kernel(true)), Rules{"pipe-race++"});
  EXPECT_EQ(folded(kernel(false)), (Rules{"pipe-race+", "pipe-race"}));
  // A race between pipes never changes what Belay computes.
  EXPECT_EQ(folded(kernel(true), mismatch_of(1)), (Rules{"pipe-race++", "output-mismatch"}));
}

TEST_F(Folding, RacesThatNeedAFlagEachStayApart) {
  const Rules rules = folded([&](Ub& ub) {
    const auto x = ub.fresh<float>(64);
    const auto y = ub.fresh<float>(64);
    DataCopy(x, input, 64);
    Abs(x, x, 64);
    DataCopy(y, input, 64);
    Abs(y, y, 64);
  });
  EXPECT_EQ(rules, (Rules{"pipe-race", "pipe-race"}));
}

TEST_F(Folding, AMissingWaitIsOneWithItsRace) {
  const auto kernel = [&](Ub& ub) {
    const auto x = ub.fresh<float>(64);
    DataCopy(x, input, 64);
    SetFlag<MTE2_V>(0);
    Abs(x, x, 64);
    WaitFlag<V_MTE2>(0);
  };
  EXPECT_EQ(folded(kernel), Rules{"flag-unpaired++"});
  EXPECT_EQ(folded(kernel, {}, rule::kFlagUnpaired), Rules{"pipe-race"});
}

TEST_F(Folding, AMissingBarrierBetweenCoresIsOneWithAllThatFollows) {
  device.launch.block_dim = 2;
  const auto workspace = device.fresh<float>(128, isa::Role::kWorkspace);
  const auto output = device.fresh<float>(128);
  const auto kernel = [&](Ub& ub) {
    const int64_t own = 64 * GetBlockIdx();
    DataCopy(workspace[own], ub.filled<float>(64, 1), 64);
    const auto x = ub.fresh<float>(64);
    DataCopy(x, workspace[64 - own], 64);
    order_all();
    DataCopy(output[own], x, 64);
  };
  EXPECT_EQ(folded(kernel, mismatch_of(64)), Rules{"gm-core-race+++"});
  EXPECT_EQ(folded(kernel, mismatch_of(64), rule::kGmCoreRace), Rules{"uninitialized-use+"});
}

TEST_F(Folding, AMismatchGoesOnlyUnderWhatCanAccountForIt) {
  const auto output = device.fresh<float>(61);
  const auto kernel = [&](Ub& ub) { DataCopy(output, ub.filled<float>(64), 61); };
  EXPECT_EQ(folded(kernel, mismatch_of(5)), Rules{"copy-length-unaligned++"});
  EXPECT_TRUE(involves(device.findings[0], rule::kOutputMismatch));
  EXPECT_EQ(folded(kernel, mismatch_of(6)), (Rules{"copy-length-unaligned+", "output-mismatch"}));
  EXPECT_EQ(folded(kernel, {}, rule::kCopyLengthUnaligned), Rules{"output-unwritten"});
}

TEST_F(Folding, ABufferThatIsTooSmallIsOneAndItsErrorLeads) {
  const auto output = device.fresh<float>(64);
  const Rules rules = folded(
      [&](Ub& ub) {
        const auto x = ub.fresh<float>(40);
        DataCopy(x, input, 64);
        order_all();
        Abs(x, x, 64);
        order_all();
        DataCopy(output, x, 64);
      },
      mismatch_of(24));
  EXPECT_EQ(rules, Rules{"ub-out-of-bounds+++"});
  EXPECT_EQ(device.findings[0].severity, Severity::kError);
}

TEST_F(Folding, AWarningHidesNoError) {
  const Rules rules = folded(
      [](Ub& ub) {
        const TPipe second;
        Duplicate(ub.fresh<float>(8), 1.0F, 16);
      },
      mismatch_of(1));
  EXPECT_EQ(rules, (Rules{"queue-misuse", "ub-out-of-bounds", "output-mismatch"}));
}

}  // namespace
}  // namespace belay::test
