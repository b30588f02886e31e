package dev.cuvee.controller.queue.tasks;

import dev.cuvee.proto.SubtaskRecord;
import java.util.List;

/**
 * What a timed run would find in one table.
 *
 * @param due how many subtasks it would begin with
 * @param passedOver the generator's reasons for leaving the rest
 * @param parked the failed subtasks whose work it would not repeat
 */
public record TimedRunForecast(int due, List<String> passedOver, List<SubtaskRecord> parked) {}
