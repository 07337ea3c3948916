#include "io/paths.hpp"

#include <string>

#include "io/fixture.hpp"

namespace adsegment::io {
namespace {

class PathsTest : public IoTest {
 protected:
  TemporaryDirectory directory;
};

TEST_F(PathsTest, SearchesDirectoriesRecursivelyExceptHiddenNames) {
  const Strings expected{directory.write_file("a/z.csv", ""), directory.write_file("b.csv", "")};
  for (const char* name : {"_SUCCESS", ".b.csv.crc", "_temporary/c.csv"})
    directory.write_file(name, "");
  EXPECT_EQ(find_files({directory.get_path()}, database), expected);
}

TEST_F(PathsTest, ListsEachFileOnceInArgumentOrder) {
  const std::string first = directory.write_file("b.csv", "");
  const std::string second = directory.write_file("a.csv", "");
  EXPECT_EQ(find_files({first, directory.get_path("./b.csv"), directory.get_path()}, database),
            (Strings{first, second}));
}

TEST_F(PathsTest, SortsGlobMatches) {
  const std::string first = directory.write_file("a.csv", "");
  const std::string second = directory.write_file("b.csv", "");
  connection.add_response("glob(", {Strings{second, first}});
  EXPECT_EQ(find_files({directory.get_path("*.csv")}, database), (Strings{first, second}));
}

TEST_F(PathsTest, RejectsMissingFileAndUrl) {
  const std::string path = directory.get_path("a.csv");
  EXPECT_TRUE(throws_input_error([&] { find_files({path}, database); }, "there is no file at"));
  EXPECT_TRUE(throws_input_error([&] { find_files({"file://" + path}, database); }, "Download"));
}

TEST_F(PathsTest, EscapesGlobMetacharacters) {
  EXPECT_EQ(escape_glob("log[1]*?.csv"), "log[[]1][*][?].csv");
}

TEST_F(PathsTest, ComparesLastExtensionIgnoringCase) {
  EXPECT_TRUE(has_extension("log.PQ", {".parquet", ".pq"}));
  EXPECT_FALSE(has_extension("log.pq.gz", {".pq"}));
  EXPECT_FALSE(has_extension("log.pq/part", {".pq"}));
}

}  // namespace
}  // namespace adsegment::io
