#pragma once

#include "service/base/json.hpp"
#include "service/store/archive.hpp"

namespace oresight::web {

/// A pair's result with its frames as small JPEGs, on which the inspection is drawn. One thread at a time
/// uses it.
class Pictures {
public:
    static constexpr std::size_t most_strips = 64;

    /// Of the last pair. A stream's strips before it are shown above it. Each lane's last reply is kept, so
    /// that many viewers cost no more than one.
    const std::string& of(std::span<const KeptPair> oldest_first);
    /// Likewise. Throws `Error` where the newest one's result or its recipe cannot be read.
    static std::string of(std::span<const SavedPair> newest_first);

private:
    std::map<std::string, std::pair<Seq, std::string>> last_;
};

/// Throws `Error` where the file is gone.
Json result_of(const SavedPair& saved);

}  // namespace oresight::web
