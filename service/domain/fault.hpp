#pragma once

#include "service/base/files.hpp"
#include "service/base/names.hpp"

namespace oresight {

/// PLCs know these by their place, so a new one goes last.
enum class FaultCode {
    missing_front,
    missing_back,
    duplicate,
    unreadable,
    unsupported,
    wrong_size,
    too_large,
    internal,
    overloaded
};
template <>
inline constexpr auto names_of<FaultCode> =
    spelled("missing_front", "missing_back", "duplicate", "unreadable", "unsupported", "wrong_size",
            "too_large", "internal", "overloaded");

/// Why a pair could not be inspected.
struct Fault {
    FaultCode code = FaultCode::internal;
    std::string message;
};

/// One frame is bad; the run goes on.
class FrameError : public Error {
public:
    template <typename... Arguments>
    FrameError(FaultCode code, fmt::format_string<Arguments...> format, Arguments&&... arguments)
        : Error(format, std::forward<Arguments>(arguments)...), code_(code) {}

    [[nodiscard]] Fault fault() const { return {code_, what()}; }

private:
    FaultCode code_;
};

/// As `read_at`, but throws `FrameError`.
inline std::size_t read_frame_bytes(const FileDescriptor& file, std::uint64_t offset,
                                    std::span<std::uint8_t> into) try {
    return read_at(file, offset, into);
} catch (const Error& error) {
    throw FrameError(FaultCode::unreadable, "{}", error.what());
}

/// Whatever goes wrong with a frame, it ends in a fault.
inline Fault fault_from(const std::exception& error) {
    if (const auto* known = dynamic_cast<const FrameError*>(&error)) return known->fault();
    if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
        return {FaultCode::too_large, "there is not enough memory for it"};
    }
    return {FaultCode::internal, error.what()};
}

}  // namespace oresight
