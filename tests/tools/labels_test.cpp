#include "labels.hpp"

#include "support/checks.hpp"

namespace tyne::test {

using command::parse_labels;

TEST_CASE("labels read the same however they were saved") {
  for (const std::string_view text : {"cat\n\nsea lion", "cat\r\n\r\nsea lion\r\n\r\n",
                                      "\xEF\xBB\xBF"
                                      "cat \r\r sea lion\r"}) {
    const command::Labels labels = must(parse_labels(text));
    CHECK(labels.names.size() == 3);
    CHECK(to_text(labels[0], "|", labels[1], "|", labels[2]) == "cat|1|sea lion");
  }
}

TEST_CASE("labels can number themselves, but a number may also be part of a name") {
  const command::Labels numbered = must(parse_labels("0  person\n1: bicycle\n12,stop sign\n"));
  CHECK(to_text(numbered[1], "|", numbered[11], "|", numbered[12]) == "bicycle|11|stop sign");
  CHECK(must(parse_labels("20 km/h\n30 km/h"))[1] == "30 km/h");
  CHECK(must(parse_labels("1\n2"))[0] == "1");
}

TEST_CASE("what is not labels is refused") {
  check_refused(parse_labels("\n \n"), "no labels");
  check_refused(parse_labels({"\xFF\xFE"
                              "a\0",
                              4}),
                "not UTF-8");
}

}  // namespace tyne::test
