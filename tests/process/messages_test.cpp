#include <gmock/gmock.h>
#include <sys/wait.h>

#include <array>
#include <map>
#include <set>

#include "process/child.h"
#include "process/wire.h"

namespace belay::process {
namespace {

struct Leaf {
  std::string text;
  std::array<double, 2> pair;
  const int* pointer;
  bool operator==(const Leaf&) const = default;
};

struct Tree {
  std::optional<Leaf> leaf;
  std::vector<Tree> branches;
  std::map<std::string, std::set<int>> table;
  std::variant<int, std::filesystem::path> either;
  bool operator==(const Tree&) const = default;
};

TEST(Wire, CarriesEveryMemberAndNoPointer) {
  const int number = 1;
  Tree tree{Leaf{std::string("a\0\xff", 3), {0.1, -INFINITY}, &number}, {{.either = 7}}, {{"k", {3, 1}}}, "路径"};
  const Result<Tree> copy = decode<Tree>(encode(tree));
  tree.leaf->pointer = nullptr;
  EXPECT_TRUE(copy && *copy == tree);
  const Status failure = error("give {}", Option{"soc"});
  EXPECT_EQ(decode<Status>(encode(failure))->failure().option.name, "soc");
}

TEST(Wire, RefusesBytesThatAreCutShortOrTooLong) {
  const std::string bytes = encode(Tree{Leaf{"text"}, {{}, {}}, {{"k", {1}}}, "file"});
  for (size_t length = 0; length < bytes.size(); ++length)
    EXPECT_FALSE(decode<Tree>(bytes.substr(0, length))) << length;
  EXPECT_FALSE(decode<Tree>(bytes + "x"));
  EXPECT_FALSE(decode<std::vector<Tree>>(encode(SIZE_MAX)));
}

TEST(Link, CarriesManyPartsOfAnySize) {
  Result<Child> echo = Child::fork({}, [](const Link& link) {
    while (const auto message = link.receive()) link.send(*message);
  });
  std::vector<std::string> texts{"", std::string(3 << 20, 'x')};
  for (int i = 0; i < 40; ++i) texts.emplace_back(i, static_cast<char>(i));
  const std::vector<std::string_view> parts(texts.begin(), texts.end());
  ASSERT_TRUE(echo->link.send(parts));
  EXPECT_TRUE(*echo->link.receive() == parts);
  EXPECT_FALSE(echo->link.wait(0));
  EXPECT_EQ(WTERMSIG(echo->end()), SIGKILL);
  EXPECT_FALSE(echo->link.receive());
}

TEST(Child, IsLeftAloneByAForkedCopyOfItsParent) {
  Result<Child> cat = Child::spawn({"cat"}, {Child::kLink, Child::kLink});
  Result<Child> copy = Child::fork({}, [&](const Link&) { _exit(cat->is_started() || cat->end() != 0 ? 1 : 0); });
  EXPECT_EQ(copy->wait(), 0);
  cat->link.send({"still here"});
  EXPECT_THAT(*cat->link.receive(), testing::ElementsAre("still here"));
}

}  // namespace
}  // namespace belay::process
