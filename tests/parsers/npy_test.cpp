#include "tyne/parsers/npy.hpp"

#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>

#include "support/checks.hpp"

namespace tyne::test {

TEST_CASE("a tensor loads from a .npy file of its type and shape, and from no other") {
  const Tensor<float, 2, 3> saved{1, 2, 3, 4, 5, 6};
  const auto path = std::filesystem::temp_directory_path() / to_text("tyne_", getpid(), ".npy");
  std::ofstream(path, std::ios::binary) << format_npy(DataType::float32, std::array<std::int64_t, 2>{2, 3},
                                                      AnyView(saved).bytes());

  Tensor<float, 2, 3> loaded{};
  must(load_npy(path, loaded));
  CHECK(values_of<float>(loaded) == values_of<float>(saved));

  Tensor<float, 3, 2> transposed{};
  check_refused(load_npy(path, transposed), "the tensor is float32[3,2], but the file holds float32[2,3]");
  CHECK(transposed(0, 0) == 0);
  std::filesystem::remove(path);
  check_refused(load_npy(path, loaded), "Cannot read the file");
}

}  // namespace tyne::test
