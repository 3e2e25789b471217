#include "service/base/text.hpp"

#include "service/base/time.hpp"
#include "tests/support/files.hpp"

namespace oresight::test {
namespace {

TEST(Text, NaturalOrderComparesRunsOfDigitsAsNumbers) {
    const std::vector<std::string> sorted{
        "",   "007", "07",  "7",   "7-2", "7-10", "8", "10", "99999999999999999999999",
        "A1", "a",   "a2b", "a10", "é"};
    for (std::size_t left = 0; left < sorted.size(); ++left) {
        for (std::size_t right = 0; right < sorted.size(); ++right) {
            EXPECT_EQ(naturally_before(sorted[left], sorted[right]), left < right)
                << sorted[left] << " " << sorted[right];
        }
    }
}

TEST(Text, TimesAreUtcUnlessTheyHaveAnOffset) {
    EXPECT_EQ(to_iso(parse_iso("2027-01-02")), "2027-01-02T00:00:00.000000Z");
    EXPECT_EQ(to_iso(parse_iso("2027-01-02 08:15")), "2027-01-02T08:15:00.000000Z");
    EXPECT_EQ(to_iso(parse_iso("2027-01-02T00:15:00.123456+01:00")), "2027-01-01T23:15:00.123456Z");
    for (const char* bad : {"yesterday", "2027-02-30", "2027-01-02T25:00", "02.01.2027"}) {
        EXPECT_THAT(error_from([&] { parse_iso(bad); }), HasSubstr("is not a time"));
    }
}

}  // namespace
}  // namespace oresight::test
