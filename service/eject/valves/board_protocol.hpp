#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "service/base/time.hpp"

/// The datagrams between the daemon and a valve board, as docs/valve-board.md describes them.
namespace oresight::eject::board {

static_assert(std::endian::native == std::endian::little);

inline constexpr std::array magic{'O', 'R', 'S', 'V'};
inline constexpr std::uint8_t version = 1;
/// So that a request fits one Ethernet frame.
inline constexpr std::size_t most_pulses = 120;
/// After so long without a request, a board closes all valves and ends the session.
inline constexpr Milliseconds longest_silence(500);

/// The board's own microseconds, which wrap.
using Time = std::uint32_t;

enum class Command : std::uint8_t { fire, close_all };
enum class Status : std::uint8_t { done, no_session, busy, full };

struct Pulse {
    std::uint32_t nozzle = 0;
    Time open = 0;
    std::uint32_t length_us = 0;
};

struct Request {
    struct Header {
        std::array<char, 4> magic = board::magic;
        std::uint8_t version = board::version;
        Command command = Command::fire;
        std::uint16_t count = 0;
        std::uint32_t session = 0;
        std::uint32_t serial = 0;
    };

    Header header;
    std::array<Pulse, most_pulses> pulses;

    [[nodiscard]] std::size_t bytes() const { return sizeof header + header.count * sizeof(Pulse); }
};

struct Reply {
    std::array<char, 4> magic = board::magic;
    std::uint8_t version = board::version;
    Status status = Status::done;
    std::uint16_t nozzles = 0;
    std::uint32_t session = 0;
    std::uint32_t serial = 0;
    /// When the request was first carried out.
    Time time = 0;
};

static_assert(sizeof(Request::Header) == 16 && sizeof(Pulse) == 12 && sizeof(Reply) == 20);

}  // namespace oresight::eject::board
