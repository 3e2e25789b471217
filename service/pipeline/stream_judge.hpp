#pragma once

#include <deque>

#include "service/domain/alarms.hpp"
#include "service/pieces/stream.hpp"
#include "service/pipeline/pair.hpp"

namespace oresight {

/// Judges a lane's strips in their order, and decides where a stream breaks off. The pieces that are open
/// then get a closing result under the last strip's id. One thread at a time uses it, and it has no clock.
class StreamJudge {
public:
    StreamJudge(Alarms& alarms, const std::string& lane);

    /// A pair of any other recipe only ends the stream.
    void judge(Pair pair, std::vector<Judged>& out);
    void close(std::vector<Judged>& out);

private:
    /// A stream, with what its closing result needs.
    struct Course {
        PieceStream stream;
        std::uint64_t number = 0;
        std::uint64_t next = 0;
        Pair last;
        std::string backend;
        /// False where its one strip was a fault.
        bool lists_pieces = true;
        /// Of the strips that open pieces depend on, oldest first.
        std::deque<int> heights;
    };
    using OpenCourse = std::unique_ptr<Course>;

    OpenCourse& course_for(const Frame& frame, std::optional<std::uint64_t> number, std::vector<Judged>& out);
    Result add_strip(OpenCourse& course, Pair& pair, std::uint64_t number, std::vector<Judged>& out);
    static void close(OpenCourse& course, std::vector<Judged>& out);

    const std::shared_ptr<Backend> cpu_;
    const std::unique_ptr<Inspector> seams_;
    /// Files from before a start are judged in between the live ones, and so are a stream of their own.
    OpenCourse live_;
    OpenCourse stale_;
    std::uint64_t courses_ = 0;
    int breaks_in_a_row_ = 0;

    LingeringAlarm broken_alarm_;
    LingeringAlarm overlong_alarm_;
};

}  // namespace oresight
