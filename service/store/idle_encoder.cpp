#include "service/store/idle_encoder.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "service/base/log.hpp"
#include "service/base/text.hpp"
#include "service/base/ticker.hpp"
#include "service/codec/decode.hpp"

namespace oresight {
namespace {

constexpr std::string_view work_prefix = ".work-";

/// Runs this program, with all its output in `log`. False where it failed or was stopped.
bool run_idly(std::vector<std::string> words, const Path& log, const std::stop_token& stop) {
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    posix_spawn_file_actions_t actions{};
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                     S_IRUSR | S_IWUSR);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    // The daemon blocks signals, and systemd must be able to end what a crash leaves.
    posix_spawnattr_t attributes{};
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child = 0;
    errno = posix_spawn(&child, "/proc/self/exe", &actions, &attributes, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (errno != 0) throw Error("{}", last_error());

    const sched_param no_priority{};
    sched_setscheduler(child, SCHED_IDLE, &no_priority);
    std::ofstream(fmt::format("/proc/{}/oom_score_adj", child)) << 1000;
    {
        // It is not reaped meanwhile, so its number cannot be another's.
        const std::stop_callback end_it(stop, [child] { kill(child, SIGKILL); });
        siginfo_t ending{};
        TEMP_FAILURE_RETRY(waitid(P_PID, static_cast<id_t>(child), &ending, WEXITED | WNOWAIT));
    }
    int status = 0;
    return waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

IdleEncoder::IdleEncoder(const Path& parent) : folder_(parent / fmt::format("{}{}", work_prefix, getpid())) {
    std::error_code ignored;
    for (std::filesystem::directory_iterator entry(parent, ignored), end; entry != end;
         entry.increment(ignored)) {
        if (entry->path().filename().native().starts_with(work_prefix)) remove_all(entry->path(), ignored);
    }
}

IdleEncoder::~IdleEncoder() {
    std::error_code ignored;
    remove_all(folder_, ignored);
}

std::string IdleEncoder::encode(const ImageView& picture, const std::stop_token& stop) {
    // That many take about a gigabyte.
    constexpr std::size_t most_pixels = 8'000'000;
    const auto pause = [this] { next_try_ = Clock::now() + std::chrono::hours(1); };
    if (picture.size.pixels() > most_pixels) {
        pause();
        throw Error("it is too large");
    }
    const Path in = folder_ / "in.bmp";
    const Path out = folder_ / "out.jpg";
    const Path output = folder_ / "log";
    create_directories(folder_);
    // For the memory's sake, all lanes take turns.
    const FileDescriptor turn = open_to_read(folder_.parent_path().parent_path());
    while (flock(turn.get(), LOCK_EX | LOCK_NB) != 0) {
        if (!sleep_unless_stopped(stop, Milliseconds(100))) throw Error("it was stopped");
    }
    write_file(in, encode_bmp(picture));
    const bool is_done =
        run_idly({"oresight", "image", "compress", in, out, "--backend", "cpu"}, output, stop);
    remove(in);
    if (is_done) return read_file(out, max_payload_bytes);
    pause();
    if (!stop.stop_requested()) {
        log::warning(
            "old evidence gets plain, larger JPEGs for an hour, since the perceptual encoder failed: {}",
            trimmed(read_file(output, megabyte)));
    }
    throw Error("the perceptual encoder failed");
}

}  // namespace oresight
