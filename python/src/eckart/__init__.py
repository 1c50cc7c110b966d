"""Fast PCA, SVD, eigen-decomposition and CUR, with scikit-learn's interface.

Importing the package does not start its Go library; the first call does.
"""

from eckart._data import File
from eckart._decompositions import CURResult, EighResult, SVDResult, cur, eigh, svd
from eckart._errors import AccuracyError, AmbiguityError, EckartWarning, ForkError, ModelError, Remark
from eckart._estimators import PCA, TruncatedSVD
from eckart._kernel_pca import KernelPCA
from eckart._load import Model, load
from eckart._nmf import NMF
from eckart._sklearn import NotFittedError

__version__ = "0.1.0"

__all__ = [
    "NMF",
    "PCA",
    "AccuracyError",
    "AmbiguityError",
    "CURResult",
    "EckartWarning",
    "EighResult",
    "File",
    "ForkError",
    "KernelPCA",
    "Model",
    "ModelError",
    "NotFittedError",
    "Remark",
    "SVDResult",
    "TruncatedSVD",
    "cur",
    "eigh",
    "load",
    "svd",
]
