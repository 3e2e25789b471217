#pragma once

#include <optional>
#include <vector>

#include "service/base/files.hpp"

namespace oresight::modbus {

/// The header up to and with its length field.
inline constexpr std::size_t header_bytes = 6;
inline constexpr std::size_t longest_request = 260;

/// Answered with this Modbus exception code.
struct Refused {
    unsigned code = 0;
};

/// Registers that follow one another.
struct Registers {
    std::size_t first = 0;
    std::size_t count = 0;
};

/// What a client wants. The write comes before the read.
struct Request {
    Registers write;
    std::vector<std::uint16_t> values;
    Registers read;
};

/// How many bytes follow the header. Nothing where this is not Modbus TCP.
std::optional<std::size_t> body_bytes(Bytes header);

/// Takes a whole message. Throws `Refused`.
Request parse_request(Bytes message);

}  // namespace oresight::modbus
