#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>

namespace oresight {

/// Bad arguments, configuration or model. The message is for the user, and names the cause.
class Error : public std::runtime_error {
public:
    template <typename... Arguments>
    explicit Error(fmt::format_string<Arguments...> format, Arguments&&... arguments)
        : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

enum class FaultCode {
    missing_front,
    missing_back,
    duplicate,
    unreadable,
    unsupported,
    wrong_size,
    too_large,
    internal
};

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

/// Whatever goes wrong with a frame, it ends in a fault.
inline Fault fault_from(const std::exception& error) {
    if (const auto* known = dynamic_cast<const FrameError*>(&error)) return known->fault();
    if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
        return {FaultCode::too_large, "there is not enough memory for it"};
    }
    return {FaultCode::internal, error.what()};
}

}  // namespace oresight
