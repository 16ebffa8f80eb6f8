"""docs/image-model.md in NumPy, to check the marcher against formulas that it does not share.

It works in the world and in double precision, with no table, no skipping and no early stop. Where
the marcher has a trick, this has the definition: quadrature for pre-integration, 64 taps for the
cubic filter, and a dense search for a level surface.
"""

import itertools

import numpy as np

QUADRATURE_POINTS = 48


def unit_vectors(vectors):
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.divide(vectors, lengths, out=np.zeros_like(vectors), where=lengths > 1e-9)


def hex_color(text):
    return [byte / 255 for byte in bytes.fromhex(text[1:])]


def filter_taps(name, position):
    """Pairs of indices and weights along one axis."""
    below = np.floor(position)
    if name == "nearest":
        return [(np.floor(position + 0.5), 1.0)]
    if name == "linear":
        return [(below + i, 1 - abs(position - below - i)) for i in (0, 1)]
    distances = {i: abs(position - below - i) for i in (-1, 0, 1, 2)}
    return [
        (below + i, (np.maximum(2 - d, 0) ** 3 - 4 * np.maximum(1 - d, 0) ** 3) / 6)
        for i, d in distances.items()
    ]


class Model:
    """Voxels indexed [z, y, x], their index-to-world matrix, and a resolved scene file's JSON."""

    def __init__(self, voxels, affine, scene):
        self.voxels, self.scene = voxels.astype(float), scene
        self.dims = np.array(voxels.shape[::-1])
        self.axes, self.origin = affine[:3, :3], affine[:3, 3]
        self.to_index = np.linalg.inv(self.axes)
        self.spacing = np.linalg.norm(self.axes, axis=0)
        self.unit = self.spacing.min()
        diagonals = [(1, *signs) * self.dims for signs in itertools.product((1, -1), repeat=2)]
        self.radius = max(np.linalg.norm(self.axes @ d) for d in diagonals) / 2

    def index_of(self, points):
        return (points - self.origin) @ self.to_index.T

    def field(self, index):
        taps = [
            [
                (np.clip(i, 0, self.dims[axis] - 1).astype(int), weight)
                for i, weight in filter_taps(self.scene["filter"], index[..., axis])
            ]
            for axis in range(3)
        ]
        return sum(
            self.voxels[z, y, x] * wx * wy * wz
            for (x, wx), (y, wy), (z, wz) in itertools.product(*taps)
        )

    def value_at(self, points):
        return self.field(self.index_of(points))

    def normal_at(self, points):
        index = self.index_of(points)
        differences = [self.field(index + one) - self.field(index - one) for one in np.eye(3)]
        return unit_vectors(np.stack(differences, axis=-1) @ self.to_index)

    def classify(self, values):
        """The colour, and the extinction for each unit of length."""
        colors, opacities = self.scene["tf"]["colors"], self.scene["tf"]["opacities"]
        low, high = self.scene["range"]
        if self.scene["log-scale"]:
            values, low, high = np.log(np.maximum(values, 1e-300)), np.log(low), np.log(high)
        knots = [point[0] for point in colors + opacities]
        x = np.interp(values, [low, high], [min(knots), max(knots)])
        channels = np.transpose([hex_color(text) for _, text in colors])
        rgb = [np.interp(x, [point[0] for point in colors], channel) for channel in channels]
        return np.stack(rgb, axis=-1), -np.log1p(-np.interp(x, *np.transpose(opacities)))

    def camera_rays(self, within):
        """Each ray's start and direction, through the point `within` its pixel."""
        scene = self.scene
        width, height = scene["size"]
        azimuth, elevation, half_fov = np.radians(
            [scene["azimuth"], scene["elevation"], scene["fov"] / 2]
        )
        turn = {"z": 0, "x": 1, "y": 2}[scene["up"]]
        level = np.cos(elevation)
        back = np.roll([level * np.cos(azimuth), level * np.sin(azimuth), np.sin(elevation)], turn)
        right = np.roll([-np.sin(azimuth), np.cos(azimuth), 0], turn)
        rows, columns = np.indices((height, width)).reshape(2, -1, 1)
        aside = (columns + within[0] - width / 2) * right
        aside = aside - (rows + within[1] - height / 2) * np.cross(back, right)
        aside /= min(width, height) / 2
        radius = self.radius / scene["zoom"]
        if scene["ortho"]:
            starts = scene["target"] + radius * aside + 100 * self.radius * back
            return starts, np.broadcast_to(-back, starts.shape)
        directions = unit_vectors(np.tan(half_fov) * aside - back)
        eye = scene["target"] + radius / np.sin(half_fov) * back
        return np.broadcast_to(eye, directions.shape), directions

    def half_spaces(self):
        """Each is a normal, the most that its product with a point may be, and whether it cuts."""
        for axis, side in itertools.product(range(3), (0, 1)):
            kept, sign = self.scene["crop"][2 * axis + side], 2 * side - 1
            limit = kept * self.dims[axis] - 0.5 + self.to_index[axis] @ self.origin
            yield sign * self.to_index[axis], sign * limit, kept != side
        for *normal, limit in self.scene["clip"]:
            yield np.array(normal, float), limit, True

    def spans(self, starts, directions):
        """Where each ray enters, how far it goes, and the normal of a cut that it enters by."""
        near, far = np.zeros(len(starts)), np.full(len(starts), np.inf)
        cut_normals = np.zeros_like(starts)
        for normal, limit, is_cut in self.half_spaces():
            rate = directions @ normal
            crossing = (limit - starts @ normal) / np.where(rate == 0, 1e-300, rate)
            enters = (rate < 0) & (crossing > near)
            cut_normals[enters] = unit_vectors(normal) * is_cut
            near = np.where(enters, crossing, near)
            far = np.where(rate >= 0, np.minimum(far, crossing), far)
        return starts + near[:, None] * directions, np.maximum(far - near, 0), cut_normals

    def lit(self, rgb, normals, directions):
        scene = self.scene
        if scene["shade"] == "none":
            return rgb
        cosine = abs(np.sum(normals * directions, axis=-1, keepdims=True))
        highlight = np.maximum(0, 2 * cosine**2 - 1) ** scene["specular-power"]
        return rgb * (scene["ambient"] + scene["diffuse"] * cosine) + scene["specular"] * highlight

    def steps(self, length):
        """The distances along a ray at which its steps start and end."""
        return np.append(np.arange(0, length, self.scene["step"] * self.unit), length)

    def emission(self, entry, direction, ends, cut_normal, cut_depth):
        """Each step's lit colour, and its extinction for each length in the world."""
        middles = (ends[:-1] + ends[1:]) / 2
        points = entry + middles[:, None] * direction
        if self.scene["sampling"] == "point" or self.scene["filter"] == "nearest":
            rgb, sigma = self.classify(self.value_at(points))
        else:
            values = self.value_at(entry + ends[:, None] * direction)
            along = (np.arange(QUADRATURE_POINTS)[:, None] + 0.5) / QUADRATURE_POINTS
            rgbs, sigmas = self.classify(values[:-1] + along * np.diff(values))
            sigma = sigmas.mean(axis=0)
            rgb = (rgbs * sigmas[..., None]).mean(axis=0) / np.maximum(sigma, 1e-300)[:, None]
        normals = self.normal_at(points)
        if cut_normal.any():
            normals[middles < cut_depth] = cut_normal
        return self.lit(rgb, normals, direction), sigma / self.unit

    def composite(self, entry, direction, length, cut_normal):
        ends = self.steps(length)
        rgb, sigma = self.emission(entry, direction, ends, cut_normal, 4 * self.spacing.mean())
        transmittance = np.exp(-np.cumsum(np.append(0, sigma * np.diff(ends))))
        return *(-np.diff(transmittance) @ rgb), 1 - transmittance[-1]

    def project(self, entry, direction, length, _):
        ends = self.steps(length)
        values = self.value_at(entry + (ends[:-1] + ends[1:])[:, None] / 2 * direction)
        mean = np.average(values, weights=np.diff(ends))
        value = {"mip": values.max(), "minip": values.min(), "average": mean}[self.scene["mode"]]
        return *self.classify(value)[0], 1

    def surface(self, entry, direction, length, cut_normal):
        iso, ends = self.scene["iso"], self.steps(length)
        values = self.value_at(entry + ends[:, None] * direction)
        if cut_normal.any() and values[0] >= iso:
            return *self.lit(self.classify(values[0])[0], cut_normal, direction), 1
        crossings = np.flatnonzero(np.diff(values >= iso))
        if len(crossings) == 0:
            return 0, 0, 0, 0
        points = entry + np.linspace(*ends[crossings[0] :][:2], 1000)[:, None] * direction
        point = points[np.argmax(np.diff(self.value_at(points) >= iso))]
        return *self.lit(self.classify(iso)[0], self.normal_at(point), direction), 1

    def one_pass(self, within):
        """Premultiplied RGBA for each pixel."""
        trace = {"composite": self.composite, "iso": self.surface}.get(
            self.scene["mode"], self.project
        )
        starts, directions = self.camera_rays(within)
        entries, lengths, cut_normals = self.spans(starts, directions)
        pixels = np.zeros((len(starts), 4))
        for i in np.flatnonzero(lengths):
            pixels[i] = trace(entries[i], directions[i], lengths[i], cut_normals[i])
        return pixels

    def picture(self):
        """Rows of RGBA from 0 to 255, with straight alpha."""
        grid = (np.arange(self.scene["supersample"]) + 0.5) / self.scene["supersample"]
        pixels = np.mean(
            [self.one_pass(within) for within in itertools.product(grid, grid)], axis=0
        )
        *rgb, alpha = (hex_color(self.scene["background"]) + [1])[:4]
        pixels += (1 - pixels[:, 3:]) * alpha * np.array([*rgb, 1])
        pixels[:, :3] /= np.maximum(pixels[:, 3:], 1e-9)
        return np.round(255 * np.clip(pixels, 0, 1)).reshape(*self.scene["size"][::-1], 4)


class Layers(Model):
    """Models of scalar layers, with their densities. The first one's box holds the others."""

    def __init__(self, layers, densities):
        self.__dict__.update(layers[0].__dict__)
        self.layers = list(zip(layers, densities, strict=True))
        finest = min(layers, key=lambda layer: layer.unit)
        self.unit, self.spacing = finest.unit, finest.spacing

    @staticmethod
    def inside(layer, points):
        index = layer.index_of(points)
        return np.all((index >= -0.5) & (index <= layer.dims - 0.5), axis=-1)

    def emission(self, entry, direction, ends, *cut):
        points = entry + (ends[:-1] + ends[1:])[:, None] / 2 * direction
        light, total = 0, 0
        for layer, density in self.layers:
            rgb, sigma = layer.emission(entry, direction, ends, *cut)
            sigma = sigma * density * self.inside(layer, points)
            light, total = light + sigma[:, None] * rgb, total + sigma
        return light / np.maximum(total, 1e-300)[:, None], total

    def project(self, entry, direction, length, _):
        ends = self.steps(length)
        points = entry + (ends[:-1] + ends[1:])[:, None] / 2 * direction
        color = np.zeros(3)
        for layer, density in self.layers:
            if (inside := self.inside(layer, points)).any():
                values = layer.value_at(points[inside])
                mean = np.average(values, weights=np.diff(ends)[inside])
                results = {"mip": values.max(), "minip": values.min(), "average": mean}
                color += density * layer.classify(results[self.scene["mode"]])[0]
        return *np.minimum(color, 1), 1
