"""The one family of errors that users are shown."""

NO_CAMERA_EXTRA = "Cameras and microphones need the camera extra. In the project's folder, run: pip install '.[camera]'"


class HubError(Exception):
    """Something the user can mend. It names the thing, the bad value and the fix.

    Where the page may show it, its argument is a `Phrase`, so that it is read in the carer's language.
    """
