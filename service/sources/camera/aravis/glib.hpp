#pragma once

#include <arv.h>

#include <memory>

#include "service/base/error.hpp"

/// Aravis's C interface, with owners and exceptions.
namespace oresight::aravis {

template <auto Free>
struct FreeWith {
    template <typename Thing>
    void operator()(Thing* thing) const {
        Free(thing);
    }
};

template <typename Type>
using Object = std::unique_ptr<Type, FreeWith<g_object_unref>>;

/// Calls a function whose last parameter is a `GError**`, and throws that as an `Error`.
template <typename Function, typename... Arguments>
auto call(Function function, Arguments... arguments) {
    struct Failure {
        GError* error = nullptr;

        ~Failure() { g_clear_error(&error); }
        void raise() const {
            if (error != nullptr) throw Error("{}", error->message);
        }
    } failure;
    if constexpr (std::is_void_v<decltype(function(arguments..., &failure.error))>) {
        function(arguments..., &failure.error);
        failure.raise();
    } else {
        const auto value = function(arguments..., &failure.error);
        failure.raise();
        return value;
    }
}

inline std::string text(const char* maybe) {
    return maybe != nullptr ? maybe : "";
}

}  // namespace oresight::aravis
