#pragma once

#include "service/domain/frame.hpp"

namespace oresight {

/// A frame as a recording holds it: a file byte for byte, and raw pixels as a BMP of what is inspected.
class FrameFile {
public:
    explicit FrameFile(Payload payload);

    [[nodiscard]] Bytes bytes() const { return encoded_.empty() ? payload_.bytes : bytes_of(encoded_); }
    /// With its dot.
    [[nodiscard]] std::string_view extension() const;

private:
    Payload payload_;
    std::string encoded_;
};

}  // namespace oresight
