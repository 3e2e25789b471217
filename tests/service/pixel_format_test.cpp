#include "service/sources/camera/pixel_format.hpp"

#include <gmock/gmock.h>

#include "kernels/host.hpp"

namespace oresight::test {
namespace {

std::vector<std::uint8_t> narrowed(const std::string& format, Size size, std::vector<std::uint8_t> bytes,
                                   int padding = 0) {
    const Payload narrow = to_8_bits({.bytes = bytes, .size = size}, PixelFormat::named(format).value(),
                                     padding, allocate_pages);
    return {narrow.bytes.begin(), narrow.bytes.end()};
}

TEST(PixelFormats, KeepEachSamplesTopEightBits) {
    using testing::ElementsAre;
    // The samples 0xabc and 0x123.
    EXPECT_THAT(narrowed("Mono12", {2, 1}, {0xbc, 0x0a, 0x23, 0x01}), ElementsAre(0xab, 0x12));
    EXPECT_THAT(narrowed("Mono12p", {2, 1}, {0xbc, 0x3a, 0x12}), ElementsAre(0xab, 0x12));
    EXPECT_THAT(narrowed("Mono12Packed", {2, 1}, {0xab, 0x3c, 0x12}), ElementsAre(0xab, 0x12));
    EXPECT_THAT(narrowed("Mono12p", {1, 2}, {0xbc, 0x3a, 0x12}), ElementsAre(0xab, 0x12));
    EXPECT_THAT(narrowed("Mono12", {1, 2}, {0xbc, 0x0a, 0xff, 0xff, 0x23, 0x01}, 2), ElementsAre(0xab, 0x12));
    // 0x3ff, 0, 0x200 and 0x004.
    EXPECT_THAT(narrowed("Mono10p", {4, 1}, {0xff, 0x03, 0x00, 0x20, 0x01}), ElementsAre(0xff, 0, 0x80, 1));
}

TEST(PixelFormats, RefuseTooFewBytesAndFormsThatAreNotPlainSamples) {
    EXPECT_THROW(narrowed("BayerRG8", {4, 4}, std::vector<std::uint8_t>(15)), FrameError);
    for (const char* name : {"", "YUV422_8", "Mono8s", "RGB8_Planar", "RGB10p32", "RGBa8", "Mono4p", "Mono32",
                             "RGB10V1Packed"}) {
        EXPECT_FALSE(PixelFormat::named(name)) << name;
    }
    EXPECT_EQ(PixelFormat::named("RGB8Packed").value().narrow, PayloadFormat::rgb8);
}

}  // namespace
}  // namespace oresight::test
