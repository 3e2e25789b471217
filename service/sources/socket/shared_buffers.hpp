#pragma once

#include <map>

#include "service/domain/frame.hpp"

namespace oresight {

/// The memory that one sender has offered for its frames.
class SharedBuffers {
public:
    /// Throws `Error` unless `memory` is a sealed memfd within the limits.
    void add(std::uint64_t number, const FileDescriptor& memory);

    /// The first `bytes` of a buffer. Throws `FrameError`.
    [[nodiscard]] std::shared_ptr<const std::uint8_t> find(std::uint32_t number, std::size_t bytes) const;

private:
    struct Mapping {
        std::shared_ptr<const std::uint8_t> start;
        std::size_t bytes = 0;
    };
    std::map<std::uint64_t, Mapping> mappings_;
};

}  // namespace oresight
