#include "project/not_inline.h"

#include <gmock/gmock.h>

#include "base/text.h"

namespace belay::project {
namespace {

TEST(NotInline, FollowsTheRulesOfTheLanguage) {
  NotInlineSearch search;
  search.read(tokenize(R"(namespace ops {
    template <class T> __aicore__ void Kernel<T>::Declared() {}
    template <class T> __aicore__ void Kernel<T>::Outside(int n = int{}) {
      if (n) {}
    }
    __aicore__ static inline int Keyword() { return [] { return 1; }(); }
    __aicore__ constexpr int Constant() { return 1; }
    FORCE_INLINE __aicore__ void Macro() {}
    __aicore__ void Free() {}
    void OnTheHost() {}
    }
    extern "C" __global__ __aicore__ void entry() {})"),
              "kernel.cpp");
  search.read(tokenize(R"(template <class T> class Kernel {
     public:
      __aicore__ Kernel() {}
      __aicore__ inline void Declared();
      __aicore__ void Outside(int);
      __aicore__ __attribute__((noinline)) inline void Marked() {}
    };)"),
              "kernel.h");
  const auto described = [](const DeviceFunction& function) {
    return fmt::format("{} {}:{}-{}", function.name, function.file, function.first_line, function.last_line);
  };
  EXPECT_THAT(mapped(search.functions(), described),
              testing::ElementsAre("Marked kernel.h:6-6", "Outside kernel.cpp:3-5", "Free kernel.cpp:9-9"));
}

}  // namespace
}  // namespace belay::project
