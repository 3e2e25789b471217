#pragma once

#include "service/eject/handshake.hpp"
#include "service/outlets/modbus/settings.hpp"
#include "service/outlets/status.hpp"

/// The register map. docs/modbus.md describes it, and PLC programs depend on every address.
namespace oresight::modbus {

inline constexpr std::size_t registers_a_lane = 100;

/// A read of any of these tells the PLC whether to fire.
inline constexpr std::size_t first_of_verdict = 6;
inline constexpr std::size_t last_of_verdict = 8;

/// The only ones that can be written.
enum Command : std::size_t { acknowledge = 60, clear_overrun, select_recipe, set_speed, skip_pieces = 96 };

using Block = std::array<std::uint16_t, registers_a_lane>;

Block block_of(const LaneStatus& lane, const eject::Handshake::View& view, std::uint16_t heartbeat,
               std::uint16_t skipped_pieces, WordOrder order);

}  // namespace oresight::modbus
