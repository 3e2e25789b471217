#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "service/domain/result.hpp"

namespace oresight {

/// What became of a piece at the nozzles. The journal holds the first letters, so those must differ.
enum class ShotFate { passed, fired, late, withheld, spared, overworked, unreachable, dropped, replaced };
template <>
inline constexpr auto names_of<ShotFate> = spelled("passed", "fired", "late", "withheld", "spared",
                                                   "overworked", "unreachable", "dropped", "replaced");

/// What became of a result at the PLC.
enum class PlcFate { taken, late, missed };
template <>
inline constexpr auto names_of<PlcFate> = spelled("taken", "late", "missed");

/// What an ejector did with a result, which is known only some time after that was published.
struct Fates {
    Seq seq = 0;
    std::optional<PlcFate> plc;
    /// One for each piece, or one for the whole of a fault. Empty where the nozzles have not reported.
    std::vector<ShotFate> shots;
};

inline std::string letters_of(std::span<const ShotFate> fates) {
    std::string letters;
    for (const ShotFate fate : fates) letters += name_of(fate).front();
    return letters;
}

/// Empty where any letter is unknown.
inline std::vector<ShotFate> fates_from(std::string_view letters) {
    std::vector<ShotFate> fates;
    for (const char letter : letters) {
        const auto* fate =
            std::ranges::find(all<ShotFate>, letter, [](auto one) { return name_of(one).front(); });
        if (fate == all<ShotFate>.end()) return {};
        fates.push_back(*fate);
    }
    return fates;
}

/// A result's line, with `plc` and each piece's `fate`.
std::string with_fates(const std::string& json, const Fates& fates);

}  // namespace oresight
