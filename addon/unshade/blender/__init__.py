"""The Blender add-on. The worker process imports this package without bpy, hence the late imports."""


def register() -> None:
    from . import registration

    registration.register()


def unregister() -> None:
    from . import registration

    registration.unregister()
