package dev.cuvee.controller.state.deepstore;

/** Lays a store out under its prefix as {@link LocalDeepStore} does under its folder. */
record S3Keys(String prefix) {
  String folder(String table) {
    return prefix + FileNames.checkedTable(table) + "/";
  }

  String trash() {
    return prefix + FileNames.TRASH + "/";
  }

  String trashFolder(String table) {
    return trash() + FileNames.checked(table) + "/";
  }

  String live(String table, String file) {
    return folder(table) + FileNames.checked(file);
  }

  String trashed(String table, String file) {
    return trashFolder(table) + FileNames.checked(file);
  }

  String backups() {
    return prefix + FileNames.BACKUPS + "/";
  }

  String asideFolder(String table) {
    return prefix + FileNames.SET_ASIDE + "/" + FileNames.checked(table) + "/";
  }

  String mark(String id) {
    return prefix + FileNames.mark(id);
  }
}
