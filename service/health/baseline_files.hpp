#pragma once

#include "service/health/monitor.hpp"

namespace oresight::health {

/// Keeps what one lane's monitor learns in a folder, with two files for each model. One thread at a time uses
/// it.
class BaselineFiles {
public:
    BaselineFiles(Path folder, std::string lane, Monitor& monitor)
        : folder_(std::move(folder)), lane_(std::move(lane)), monitor_(monitor) {}
    ~BaselineFiles() { save(); }
    BaselineFiles(const BaselineFiles&) = delete;
    BaselineFiles& operator=(const BaselineFiles&) = delete;

    /// Starts the monitor over where the recipe's model or baseline is another, or the files have been
    /// changed.
    void load(const SharedRecipe& recipe);
    /// Writes only what is worth it. A failure is tried again at the next call.
    void save_now_and_then(Clock::time_point now);

private:
    struct File {
        Path path;
        std::string content;

        void write(std::string text);
    };
    void save(bool with_outlines = true);

    const Path folder_;
    const std::string lane_;
    Monitor& monitor_;
    SharedRecipe recipe_;
    File baseline_;
    File outlines_;
    std::uint64_t samples_saved_ = 0;
    Clock::time_point next_save_;
};

}  // namespace oresight::health
