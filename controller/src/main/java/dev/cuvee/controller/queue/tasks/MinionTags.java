package dev.cuvee.controller.queue.tasks;

import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.proto.Hello;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.TaskRecord;
import java.util.List;
import java.util.Map;

/** Which minions may run what. A subtask has one tag, and a minion one or more. */
public final class MinionTags {
  /** The name of the setting, in a table's task config and in a request. */
  public static final String KEY = "minionInstanceTag";

  public static final String UNTAGGED = "minion_untagged";

  private MinionTags() {}

  public static String of(SubtaskRecord subtask) {
    return orUntagged(subtask.getMinionTag());
  }

  static List<String> of(Hello minion) {
    return minion.getTagsCount() == 0 ? List.of(UNTAGGED) : minion.getTagsList();
  }

  /** The caller's choice wins over the table's. */
  public static String of(TaskRecord task, TableSnapshot table) {
    Map<String, String> settings = table.config().tasks().getOrDefault(task.getType(), Map.of());
    return task.getMinionTag().isEmpty()
        ? orUntagged(settings.getOrDefault(KEY, "").strip())
        : task.getMinionTag();
  }

  private static String orUntagged(String tag) {
    return tag.isEmpty() ? UNTAGGED : tag;
  }
}
