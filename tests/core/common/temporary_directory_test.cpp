#include "common/temporary_directory.hpp"

#include <filesystem>
#include <string>

#include "support.hpp"
#include "temporary_directory.hpp"

namespace adsegment::inline common {
namespace {

class TemporaryDirectoryTest : public testing::Test, public TemporaryStorage {
 public:
  std::string get_temporary_directory() override { return parent_path; }

 protected:
  TemporaryDirectory parent;
  std::string parent_path = parent.get_path();
  Context context{1, make_services(*this)};
};

TEST_F(TemporaryDirectoryTest, CreatesDistinctPrivateDirectoriesInHostDirectory) {
  const Resource directory = create_temporary_directory(context);
  EXPECT_TRUE(std::filesystem::equivalent(std::filesystem::path(directory.name).parent_path(),
                                          parent_path));
  EXPECT_NE(create_temporary_directory(context).name, directory.name);
#ifndef _WIN32
  EXPECT_EQ(std::filesystem::status(directory.name).permissions(),
            std::filesystem::perms::owner_all);
#endif
}

TEST_F(TemporaryDirectoryTest, LastOwnerRemovesDirectoryRecursively) {
  Resource directory = create_temporary_directory(context);
  Resource copy = directory;
  std::filesystem::create_directory(directory.name + "/child");
  directory.owner.reset();
  EXPECT_TRUE(std::filesystem::exists(copy.name));
  copy.owner.reset();
  EXPECT_FALSE(std::filesystem::exists(copy.name));
}

TEST_F(TemporaryDirectoryTest, ThrowsIfParentDoesNotExist) {
  parent_path = parent.get_path("missing");
  EXPECT_TRUE(throws_input_error([&] { create_temporary_directory(context); }, "Set TMPDIR"));
}

}  // namespace
}  // namespace adsegment::inline common
