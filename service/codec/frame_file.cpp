#include "service/codec/frame_file.hpp"

#include "kernels/host.hpp"
#include "service/codec/decode.hpp"
#include "service/codec/image_header.hpp"

namespace oresight {

FrameFile::FrameFile(Payload payload) : payload_(std::move(payload)) {
    if (payload_.format == PayloadFormat::image_file) return;
    try {
        encoded_ = encode_bmp(decode(payload_, {}, allocate_pages).view);
    } catch (const FrameError&) {
        return;  // its bytes are then the evidence
    }
}

std::string_view FrameFile::extension() const {
    try {
        return extension_of(read_header(ImageBytes(bytes())).format);
    } catch (const FrameError&) {
        return ".raw";
    }
}

}  // namespace oresight
