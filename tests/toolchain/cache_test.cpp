#include "toolchain/cache.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <fstream>
#include <future>

#include "base/installation.h"
#include "base/processors.h"
#include "cache/cache_store.h"
#include "support/project.h"

namespace belay::test {
namespace {

class Cache : public testing::Test {
 protected:
  Cache() {
    folder.write("a.cpp", "#include \"value.h\"\nextern \"C\" int answer() { return kValue; }\n");
    folder.write("far/value.h", "constexpr int kValue = 1;\n");
  }

  int answer() const {
    const auto library = toolchain::build_library(recipe);
    if (!library) return -1;
    return reinterpret_cast<int (*)()>(dlsym(dlopen(library->c_str(), RTLD_NOW), "answer"))();
  }

  Project folder;
  toolchain::Recipe recipe{.directory = folder.root(), .flags = {"-fPIC", "-Ifar"}, .units = {{"a.cpp"}}};
};

TEST_F(Cache, FollowsAHeadersContentAndNotItsTime) {
  const fs::path header = folder.root() / "far/value.h";
  const auto saved = fs::last_write_time(header);
  const fs::path first = *toolchain::build_library(recipe);
  const auto built = fs::last_write_time(first);

  folder.write("far/value.h", "constexpr int kValue = 2;\n");
  fs::last_write_time(header, saved);
  EXPECT_EQ(answer(), 2);

  folder.write("far/value.h", "constexpr int kValue = 1;\n");
  EXPECT_EQ(*toolchain::build_library(recipe), first);
  EXPECT_EQ(fs::last_write_time(first), built);
}

TEST_F(Cache, NoticesAHeaderThatHidesAnother) {
  const auto path = [&](const char* name) { return (folder.root() / name).string(); };
  folder.write("early/other.h", "");
  folder.write("a.cpp", "#include \"inner/outer.h\"\nextern \"C\" int answer() { return kValue; }\n");
  folder.write("inner/outer.h", "#include \"sub/value.h\"\n");
  folder.write("system/sub/value.h", "constexpr int kValue = 1;\n");
  recipe.flags = {"-fPIC",    "-iquote",     path("quoted"), "-I" + path("absent"), "-I" + path("early"),
                  "-isystem", path("system")};
  EXPECT_EQ(answer(), 1);
  int value = 1;
  for (const char* name : {"early/sub/value.h", "absent/sub/value.h", "quoted/sub/value.h", "inner/sub/value.h"}) {
    folder.write(name, fmt::format("constexpr int kValue = {};\n", ++value));
    EXPECT_EQ(answer(), value) << name;
  }
  fs::remove(path("inner/sub/value.h"));
  EXPECT_EQ(answer(), value - 1);
}

TEST_F(Cache, NoticesItWhenMacrosMakeTheName) {
  folder.write("a.cpp", "#define TEXT(x) #x\n#include TEXT(value.h)\nextern \"C\" int answer() { return kValue; }\n");
  EXPECT_EQ(answer(), 1);
  folder.write("value.h", "constexpr int kValue = 3;\n");
  EXPECT_EQ(answer(), 3);
}

TEST_F(Cache, FollowsHasInclude) {
  folder.write("a.cpp", R"(#define NAMED "named.h"
#define HAS(name) __has_include(name)
extern "C" int answer() { return 0
#if __has_include("beside.h")
+ 1
#endif
#if defined(__has_include) && \
    __has_include(<deep/er>)
+ 2
#endif
#if __has_include(NAMED)
+ 4
#endif
#if HAS(GIVEN)
+ 8
#endif
; })");
  recipe.flags.emplace_back("-DGIVEN=<given.h>");
  int expected = 0;
  EXPECT_EQ(answer(), expected);
  for (const char* name : {"beside.h", "far/deep/er", "named.h", "far/given.h"}) {
    folder.write(name, "");
    EXPECT_EQ(answer(), expected = 2 * expected + 1) << name;
  }
  fs::remove(folder.root() / "beside.h");
  EXPECT_EQ(answer(), 14);
}

TEST_F(Cache, FollowsTheSearchPathOfTheEnvironmentAndTheSystemHeadersInIt) {
  recipe.flags = {"-fPIC"};
  folder.write("other/value.h", "constexpr int kValue = 2;\n");
  for (const char* variable : {"CPLUS_INCLUDE_PATH", "CPATH"}) {
    setenv(variable, (folder.root() / "far").c_str(), 1);
    EXPECT_EQ(answer(), 1);
    setenv(variable, (folder.root() / "other").c_str(), 1);
    EXPECT_EQ(answer(), 2);
  }
  unsetenv("CPATH");

  // In place, with its size and its date as they were, and long enough ago for the cache to trust its times.
  const fs::path header = folder.root() / "other/value.h";
  const fs::path library = *toolchain::build_library(recipe);
  EXPECT_TRUE(toolchain::is_up_to_date(library));
  const auto saved = fs::last_write_time(header);
  std::ofstream(header) << "constexpr int kValue = 5;\n";
  fs::last_write_time(header, saved);
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  EXPECT_FALSE(toolchain::is_up_to_date(library));
  EXPECT_EQ(answer(), 5);
  unsetenv("CPLUS_INCLUDE_PATH");
}

TEST_F(Cache, KeepsItsLibraryWhenNothingThatMattersHasChanged) {
  const fs::path first = *toolchain::build_library(recipe);
  const auto built = fs::last_write_time(first);
  folder.write("far/unused.h", "");
  folder.write("a.cpp", folder.read("a.cpp"));
  EXPECT_EQ(*toolchain::build_library(recipe), first);
  EXPECT_EQ(fs::last_write_time(first), built);
}

TEST_F(Cache, KeepsNothingOfAFailure) {
  folder.write("far/value.h", "constexpr int kValue = ;\n");
  EXPECT_EQ(answer(), -1);
  folder.write("far/value.h", "constexpr int kValue = 4;\n");
  EXPECT_EQ(answer(), 4);
}

TEST_F(Cache, ServesConcurrentFirstRuns) {
  std::vector<std::future<int>> runs(6);
  for (auto& run : runs) run = std::async(std::launch::async, [&] { return answer(); });
  for (auto& run : runs) EXPECT_EQ(run.get(), 1);
}

TEST_F(Cache, BuildsADamagedFileAnew) {
  const fs::path library = *toolchain::build_library(recipe);
  const cache::Entry entry({library}, "derived");
  const auto derived = [&](const std::string& text) {
    const auto found = entry.find();
    return *cache::load_cached(found ? found->path : entry.keep(text, cache::Observations(), 0)->path);
  };
  ASSERT_EQ(derived("first"), "first");
  EXPECT_EQ(derived("second"), "first");
  fs::resize_file(entry.find()->path, 0);
  EXPECT_EQ(derived("third"), "third");

  const uint64_t whole_bytes = fs::file_size(library);
  fs::resize_file(library, whole_bytes / 2);
  EXPECT_EQ(answer(), 1);
  EXPECT_EQ(fs::file_size(library), whole_bytes);
}

TEST_F(Cache, IsTrimmedBeforeItGrows) {
  const std::string usual = cache_directory();
  const fs::path old = cache::cached_path(folder.root(), {"old"}, "so");
  ASSERT_TRUE(cache::store_cached(old, std::string(2 << 20, 'x')));
  setenv("BELAY_CACHE_DIR", folder.root().c_str(), 1);
  setenv("BELAY_CACHE_MIB", "1G", 1);
  EXPECT_THAT(toolchain::build_library(recipe).failure().message, testing::HasSubstr("BELAY_CACHE_MIB is '1G'"));
  setenv("BELAY_CACHE_MIB", "1", 1);
  EXPECT_EQ(answer(), 1);
  EXPECT_FALSE(fs::exists(old));
  unsetenv("BELAY_CACHE_MIB");
  setenv("BELAY_CACHE_DIR", usual.c_str(), 1);
}

// With a cache of its own, and a compiler that logs its arguments. GCC's -H marks a precompiled header with a "!".
class Compilations : public Cache {
 protected:
  Compilations() {
    tools.write("cxx", fmt::format("#!/bin/sh\necho \"$*\" >>'{0}'\nc++ -H \"$@\" 2>'{0}'$$\nstatus=$?\n"
                                   "cat '{0}'$$ | tee -a '{0}' >&2\nexit $status\n",
                                   (tools.root() / "log").string()));
    fs::permissions(tools.root() / "cxx", fs::perms::owner_all);
    tools.write("log", "");
    setenv("CXX", (tools.root() / "cxx").c_str(), 1);
    setenv("BELAY_CACHE_DIR", tools.scratch("cache").c_str(), 1);
  }

  ~Compilations() override {
    unsetenv("CXX");
    setenv("BELAY_CACHE_DIR", usual_cache.c_str(), 1);
  }

  // Since the last call.
  std::string log() const {
    std::string text = tools.read("log");
    tools.write("log", "");
    return text;
  }

  std::string usual_cache = cache_directory();
  Project tools;
};

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST_F(Compilations, AreOnlyOfTheSourcesThatAChangeReaches) {
  folder.write("b.cpp", "int other() { return 0; }\n");
  recipe.units.push_back({"b.cpp"});
  EXPECT_EQ(answer(), 1);
  EXPECT_THAT(log(), AllOf(HasSubstr(" a.cpp"), HasSubstr(" b.cpp")));
  folder.write("far/value.h", "constexpr int kValue = 2;\n");
  EXPECT_EQ(answer(), 2);
  EXPECT_THAT(log(), AllOf(HasSubstr(" a.cpp"), Not(HasSubstr(" b.cpp"))));
}

TEST_F(Compilations, ServeACopyWhichThenFollowsItsOwnFiles) {
  const fs::path original = *toolchain::build_library(recipe);
  log();
  const Project copy;
  fs::copy(folder.root(), copy.root(), fs::copy_options::recursive);
  recipe.directory = copy.root();
  const fs::path copied = *toolchain::build_library(recipe);
  EXPECT_THAT(log(), Not(HasSubstr(" -c ")));

  copy.write("value.h", "constexpr int kValue = 2;\n");
  EXPECT_TRUE(toolchain::is_up_to_date(original));
  EXPECT_FALSE(toolchain::is_up_to_date(copied));
  EXPECT_EQ(answer(), 2);
  recipe.directory = folder.root();
  EXPECT_EQ(answer(), 1);
}

TEST_F(Compilations, UseAPrecompiledPreludeThatFollowsItsHeaders) {
  recipe.prelude = {"#include \"value.h\"\n", 1};
  recipe.units[0].has_prelude = true;
  auto answer_after_edit = [&, edits = 0]() mutable {
    folder.write("a.cpp", fmt::format("extern \"C\" int answer() {{ return kValue; }} // {}\n", ++edits));
    return answer();
  };
  EXPECT_EQ(answer_after_edit(), 1);
  EXPECT_THAT(log(), Not(HasSubstr("c++-header")));
  EXPECT_EQ(answer_after_edit(), 1);
  EXPECT_THAT(log(), HasSubstr("c++-header"));
  EXPECT_EQ(answer_after_edit(), 1);
  EXPECT_THAT(log(), AllOf(HasSubstr("\n! /"), Not(HasSubstr("c++-header"))));

  // The source stays as it is, and only the precompiled header has read these.
  folder.write("far/value.h", "constexpr int kValue = 2;\n");
  EXPECT_EQ(answer(), 2);
  recipe.flags.insert(recipe.flags.begin(), "-Inear");
  for (int i = 0; i < 2; ++i) EXPECT_EQ(answer_after_edit(), 2);
  folder.write("near/value.h", "constexpr int kValue = 3;\n");
  EXPECT_EQ(answer(), 3);
}

TEST_F(Compilations, LeaveOutADamagedPrecompiledHeader) {
  recipe.prelude = {"#include \"value.h\"\n", 0};
  recipe.units = {{.text = "extern \"C\" int answer() { return kValue; }", .has_prelude = true}};
  EXPECT_EQ(answer(), 1);
  const std::vector<std::string> precompiled = cache::matches_of(tools.scratch("cache/*.gch"), false);
  ASSERT_EQ(precompiled.size(), 1U);
  fs::resize_file(precompiled[0], fs::file_size(precompiled[0]) / 2);
  recipe.units[0].text += "\n";
  EXPECT_EQ(answer(), 1);
}

TEST_F(Compilations, OfAMovedOperatorAreNotRepeatedAndItsFindingsNameItsFiles) {
  const Project project("scale_add");
  project.replace(kScaleAddKernel, "op.Process();", "*static_cast<volatile int*>(nullptr) = 0;");
  const int line = project.line_of(kScaleAddKernel, "volatile");
  ASSERT_THAT(project.run(kScaleAddCase).rules(), testing::ElementsAre("crash"));
  // A spare processor precompiles the kernel's headers during the first run.
  EXPECT_EQ(log().find("\n! /") != std::string::npos, usable_processors() > 1);

  const Project moved;
  fs::rename(project.root(), moved.root());
  const Answer answer = moved.run(kScaleAddCase);
  EXPECT_THAT(log(), Not(HasSubstr(" -c ")));
  ASSERT_THAT(answer.rules(), testing::ElementsAre("crash"));
  EXPECT_EQ(answer.findings[0].file, kScaleAddKernel);
  EXPECT_EQ(answer.findings[0].line, line);

  moved.replace(kScaleAddKernel, "volatile int", "volatile unknown");
  EXPECT_THAT(moved.run(kScaleAddCase).error,
              HasSubstr(fmt::format("{}:{}:", (moved.root() / kScaleAddKernel).string(), line)));
}

TEST_F(Compilations, ThatCannotBeKeptAreBelaysOwnFailure) {
  setenv("BELAY_CACHE_DIR", (tools.root() / "log/cache").c_str(), 1);
  const Error failure = toolchain::build_library(recipe).failure();
  EXPECT_THAT(failure.message, HasSubstr("set BELAY_CACHE_DIR"));
  EXPECT_EQ(failure.cause, Error::Cause::kOwn);
}

TEST_F(Compilations, NeedACompiler) {
  setenv("CXX", "no-such-compiler", 1);
  EXPECT_THAT(toolchain::build_library(recipe).failure().message,
              HasSubstr("cannot run no-such-compiler; install g++"));
}

class Trimming : public testing::Test {
 protected:
  static constexpr uint64_t kFileBytes = 1 << 20;

  static fs::path aged(const fs::path& path, int hours) {
    const timespec then{time(nullptr) - hours * 3600, 0};
    const timespec times[] = {then, then};
    EXPECT_EQ(utimensat(AT_FDCWD, path.c_str(), times, 0), 0);
    return path;
  }

  fs::path stored(const std::string& key, int hours) const {
    const fs::path path = cache::cached_path(folder.root(), {key}, "so");
    EXPECT_TRUE(cache::store_cached(path, std::string(kFileBytes, 'x')));
    return aged(path, hours);
  }

  Project folder;
};

TEST_F(Trimming, TakesWhatHasGoneUnusedForLongest) {
  const fs::path files[] = {stored("used again", 4), stored("old", 3), stored("newer", 2)};
  ASSERT_TRUE(cache::load_cached(files[0]));
  cache::trim_cache(folder.root(), kFileBytes * 5 / 2);
  EXPECT_TRUE(fs::exists(files[0]));
  EXPECT_FALSE(fs::exists(files[1]));
  EXPECT_TRUE(fs::exists(files[2]));
}

TEST_F(Trimming, SparesWhatARunHoldsAndWhatIsNotBelays) {
  const fs::path held = stored("held", 2);
  ASSERT_TRUE(cache::hold_cached(held));
  const fs::path free = stored("free", 1);
  for (const char* name : {"notes.partial", "d41d8cd98f00b204e9800998ecf8427e.so", "scratch-of-mine/a",
                           "belay-scratch-dead00/a", "belay-scratch-live00/a"})
    folder.write(name, "text");
  const fs::path others[] = {aged(folder.root() / "notes.partial", 99), aged(folder.root() / "scratch-of-mine", 99),
                             aged(folder.root() / "d41d8cd98f00b204e9800998ecf8427e.so", 99),
                             aged(folder.root() / "belay-scratch-live00", 1), held};
  const fs::path abandoned = aged(folder.root() / "belay-scratch-dead00", 25);
  cache::trim_cache(folder.root(), 0);
  for (const fs::path& path : others) EXPECT_TRUE(fs::exists(path)) << path;
  EXPECT_FALSE(fs::exists(free));
  EXPECT_FALSE(fs::exists(abandoned));
}

TEST(Dependencies, AreUnescapedAsMakeReadsThem) {
  EXPECT_THAT(toolchain::parse_dependencies("object: /a\\ b/算子.cpp \\\n /c/$$d\\#.h /e:f.h\n"),
              testing::ElementsAre("/a b/算子.cpp", "/c/$d#.h", "/e:f.h"));
}

}  // namespace
}  // namespace belay::test
