package dev.cuvee.it.openapi;

import com.google.common.base.Throwables;
import com.google.common.reflect.Reflection;
import dev.cuvee.controller.api.rest.Routes;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Real routes, with a note of each one that is added and of the query parameters that it reads. */
final class WatchedRoutes implements Routes {
  /** By method and path. */
  final Map<String, Set<String>> parametersRead = new ConcurrentHashMap<>();

  private final List<Routes> areas;

  WatchedRoutes(List<Routes> areas) {
    this.areas = areas;
  }

  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    JavalinDefaultRoutingApi watched =
        Reflection.newProxy(
            JavalinDefaultRoutingApi.class,
            (proxy, method, arguments) -> {
              if (!method.getName().matches("before|beforeMatched|afterMatched")) {
                String route = method.getName().toUpperCase(Locale.ROOT) + " " + arguments[0];
                arguments[1] = watch(route, (Handler) arguments[1]);
              }
              return invoke(routes, method, arguments);
            });
    areas.forEach(area -> area.addTo(watched));
  }

  private Handler watch(String route, Handler handler) {
    Set<String> read = ConcurrentHashMap.newKeySet();
    parametersRead.put(route, read);
    return ctx ->
        handler.handle(
            Reflection.newProxy(
                Context.class,
                (proxy, method, arguments) -> {
                  if (method.getName().matches("queryParams?(AsClass)?")) {
                    read.add((String) arguments[0]);
                  }
                  return invoke(ctx, method, arguments);
                }));
  }

  private static @Nullable Object invoke(Object target, Method method, Object[] arguments)
      throws Exception {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      Throwables.throwIfInstanceOf(e.getTargetException(), Exception.class);
      throw e;
    }
  }
}
